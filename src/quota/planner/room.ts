import type { Claim } from "../../model/quota.ts";
import { MINUTE } from "../../model/time.ts";
import { FIVE_HOURS } from "../windows.ts";
import { DEAREST_PRICE } from "./costs.ts";
import type { Gauge, Situation } from "./gauge.ts";

/** What one window allows a claim, and what holds the rest back. */
export interface Room {
  gauge: Gauge;
  lanes: number;
  tokens: number | null;
  /** What running steps may spend together with no risk of a bill. Infinity where there can be none. */
  unbilledTokens: number;
  /** The percent that may be spent. */
  free: number;
  heldBy: "need" | "reserve" | "ceiling" | "bill" | "limit";
}

/** Until a token's cost is known, a step is feared to cost this much of any window, or this much per million tokens. */
const FEARED_PERCENT = 8;
/** No more room than this is kept for a step, or a dear one would never fit. Its token limit stops it in time. */
const DEAREST_STEP_PERCENT = 25;
const LEAST_STEP_PERCENT = 1;
const SHORTEST_STEP = 5 * MINUTE;
/**
 * What is left unplanned before a limit: shares of a step, since steps differ in cost, and of the owner's need, since
 * they may be spending beside us. A long window's limit is neared once, and a short one's many times a week.
 */
const SLACK = { shortWindow: 1.2, longWindow: 0.25, ownerNeed: 0.4 };

export function roomIn(gauge: Gauge, claim: Claim, situation: Situation): Room {
  const { history, settings, canBill } = situation;
  const { left, leftToCeiling, price } = gauge;
  const kept = keptForOwner(gauge, claim);
  const free = Math.min(left - kept, leftToCeiling);
  const worstStep = Math.min(
    DEAREST_STEP_PERCENT,
    price ? settings.stepTokens * price.highest : FEARED_PERCENT * Math.max(1, settings.stepTokens / 1_000_000),
  );
  const beforeBill = (lanes: number): number => (canBill ? left - lanes * worstStep : Infinity);
  const step = usualStep(gauge, situation);
  const spread = (gauge.window.minutes ?? 0) > FIVE_HOURS ? SLACK.longWindow : SLACK.shortWindow;
  const fits = (lanes: number): boolean => {
    if (claim === "now") return free > 0;
    if (step === null) return LEAST_STEP_PERCENT + (lanes - 1) * worstStep <= free;
    const slack = spread * step * Math.sqrt(lanes) + SLACK.ownerNeed * Math.min(kept, gauge.need);
    return step * lanes <= free && step * lanes + slack <= leftToCeiling;
  };

  let lanes = settings.maxLanes;
  while (lanes > 0 && !(fits(lanes) && beforeBill(lanes) > 0)) lanes--;
  // A window whose own price is unknown is no dearer than the finest.
  const fearedPrice = price?.highest ?? Math.min(DEAREST_PRICE, history?.costs.price?.highest ?? Infinity);
  const unbilledTokens = Math.ceil(beforeBill(lanes) / fearedPrice);
  const tokens = price && Math.min(Math.ceil(free / price.usual), unbilledTokens);
  return { gauge, lanes, tokens, unbilledTokens, free, heldBy: beforeBill(1) <= 0 ? "bill" : holderOf(gauge, kept) };
}

function keptForOwner({ need, reserve }: Gauge, claim: Claim): number {
  switch (claim) {
    case "surplus":
      return Math.max(need, reserve);
    case "approved":
      return need + reserve;
    case "requested":
      return reserve;
    case "now":
      return 0;
  }
}

function holderOf({ left, leftToCeiling, reserve }: Gauge, kept: number): Room["heldBy"] {
  if (leftToCeiling < left - kept) return "ceiling";
  if (kept < LEAST_STEP_PERCENT) return "limit";
  return kept > reserve && left > reserve ? "need" : "reserve";
}

/** The percent that one lane usually spends between two readings. */
function usualStep({ price }: Gauge, { history, settings }: Situation): number | null {
  if (!price || !history?.costs.speed) return null;
  const tokens = (history.costs.speed / settings.maxLanes) * Math.max(SHORTEST_STEP, history.costs.stepTime);
  return Math.min(DEAREST_STEP_PERCENT, Math.min(tokens, settings.jobTokens ?? settings.stepTokens) * price.usual);
}
