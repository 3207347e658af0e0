import type { Claim } from "../../model/quota.ts";
import { MINUTE } from "../../model/time.ts";
import { FIVE_HOURS } from "../windows.ts";
import type { Gauge, Situation } from "./gauge.ts";

/** What one window allows a claim, and what holds the rest back. */
export interface Room {
  gauge: Gauge;
  lanes: number;
  tokens: number | null;
  /** The percent that may be spent. */
  free: number;
  heldBy: "need" | "reserve" | "ceiling" | "bill" | "limit";
}

/** Until a token's cost is known, a step is feared to cost this much of any window, or this much per million tokens. */
const FEARED_PERCENT = 8;
/** Where a step could cost more than this, the allowance holds it to this much, or no step would ever fit. */
const DEAREST_STEP_PERCENT = 25;
const LEAST_STEP_PERCENT = 1;
const SHORTEST_STEP = 5 * MINUTE;
/**
 * What is left unplanned before a limit: shares of a step, since steps differ in cost, and of the owner's need, since
 * they may be spending beside us. A long window's limit is neared once, and a short one's many times a week.
 */
const SLACK = { shortWindow: 1.2, longWindow: 0.25, ownerNeed: 0.4 };

export function roomIn(gauge: Gauge, claim: Claim, situation: Situation): Room {
  const { settings, canBill } = situation;
  const { left, leftToCeiling, price } = gauge;
  const kept = keptForOwner(gauge, claim);
  const free = Math.min(left - kept, leftToCeiling);
  const worstStep = price
    ? Math.min(DEAREST_STEP_PERCENT, settings.stepTokens * price.highest)
    : FEARED_PERCENT * Math.max(1, settings.stepTokens / 1_000_000);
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
  const isHeld = canBill && worstStep === DEAREST_STEP_PERCENT;
  const unbilled = Math.min(beforeBill(lanes), isHeld ? lanes * worstStep : Infinity);
  const tokens = price && Math.ceil(Math.min(free / price.usual, unbilled / price.highest));
  return { gauge, lanes, tokens, free, heldBy: beforeBill(1) <= 0 ? "bill" : holderOf(gauge, kept) };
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
  return Math.min(tokens, settings.stepTokens) * price.usual;
}
