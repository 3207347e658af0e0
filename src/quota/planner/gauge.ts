import type { QuotaWindow } from "../../model/quota.ts";
import { DAY, MINUTE } from "../../model/time.ts";
import { DEAREST_PRICE, PEAK_MULTIPLE } from "./costs.ts";
import { type History, unshownTokens } from "./history.ts";
import { keyOf } from "./reading.ts";
import { fillingPace, forecast } from "./routine.ts";
import { NO_SCALE, ratioOf } from "./scales.ts";
import type { PlannerSettings } from "./types.ts";

export interface Situation {
  history: History | null;
  now: number;
  settings: PlannerSettings;
  canBill: boolean;
}

/** The owner's part of a window, in its percent. */
interface Share {
  /** What they are expected to use before the reset. */
  expected: number;
  /** The same with a margin. */
  need: number;
  /** The part of the reserve that they could still use. */
  reserve: number;
}

/** One window, with all that is known of it. Amounts are in its own percent. */
export interface Gauge extends Share {
  window: QuotaWindow;
  /** When it resets, or would if it started now. Infinity when that cannot be told. */
  endsAt: number;
  /** What is left after what rounding and a lagging reading may hide. */
  left: number;
  leftToCeiling: number;
  /** Percent per token, usually and at worst. */
  price: { usual: number; highest: number } | null;
  /** Percent per point of the owner's use. Null until their routine is known. */
  ownerRatio: number | null;
}

const ROUTINE_KNOWN_AFTER = DAY;
const AT_WORK_FOR = 30 * MINUTE;
const ROUNDING_MARGIN = 0.2;
/** Our count of tokens runs this far ahead of a prompt reading by chance. */
const NOISE_POINTS = 2;
/** Lag takes some burns to learn, and an account that can bill must not pay for the lesson. */
const FEARED_LAG = 10 * MINUTE;
/** The share of their usual pace from which the owner is surely at work. */
const SURELY_AT_WORK = 0.4;
/** An owner who has hardly been seen may still turn up, at this share of a pace that would fill the window. */
const LEAST_PACE = 1 / 8;
/** In multiples of what the owner would use by working through every hour at risk. */
const MARGIN = { steady: 0.2, bursts: 1.35, burstHours: 0.15, reserve: 1.25 };
/** For when there is no routine to go by. */
const GUESS = { margin: 1.25, reserveReleasedOver: 20 * MINUTE, mostOfShorterWindow: 40 };

export function knowsRoutine(history: History | null): history is History {
  return history !== null && history.watched >= ROUTINE_KNOWN_AFTER;
}

export function ownerIsAtWork(history: History | null, now: number): boolean {
  return history !== null && now - history.ownerSeenAt < AT_WORK_FOR;
}

export function expiringPercent({ window, expected }: Gauge): number {
  return Math.max(0, 100 - window.usedPercent - expected);
}

export function gaugeOf(window: QuotaWindow, windows: readonly QuotaWindow[], situation: Situation): Gauge {
  const { history, now, settings, canBill } = situation;
  const key = keyOf(window);
  const isFinest = key === history?.finest.key;
  const scale = history?.scales[key] ?? NO_SCALE;
  const botRatio = isFinest ? 1 : ratioOf(scale, "bot");
  const ownerRatio = knowsRoutine(history) ? (ratioOf(scale, "owner") ?? botRatio) : null;
  const price = history?.costs.price;

  const roundedOff = canBill ? 1 : Math.min(1, (isFinest ? 0.5 : scale.hidden) + ROUNDING_MARGIN);
  const used = window.usedPercent + roundedOff + (history ? unshownPoints(history, situation) * (botRatio ?? 1) : 0);
  const ceilings = settings.ceilings.filter(({ minutes }) => !minutes || keyOf({ ...window, minutes }) === key);
  const endsAt = window.resetsAt ?? now + (window.minutes ?? Infinity) * MINUTE;
  const { expected, need, reserve } =
    history && ownerRatio !== null && endsAt < Infinity
      ? learnedShare(history, ownerRatio, endsAt, situation)
      : guessedShare(window, windows, endsAt - now, settings);
  return {
    window,
    endsAt,
    left: 100 - used,
    leftToCeiling: Math.min(100, ...ceilings.map(({ percent }) => percent)) - used,
    price: price && botRatio ? priceIn(price, botRatio) : null,
    ownerRatio,
    expected,
    need,
    reserve,
  };
}

function priceIn({ usual, highest }: { usual: number; highest: number }, ratio: number): Gauge["price"] {
  return {
    usual: Math.min(DEAREST_PRICE, usual * ratio),
    highest: Math.min(PEAK_MULTIPLE * DEAREST_PRICE, highest * ratio),
  };
}

/** Our own points that the reading may not show yet: by our count of tokens, or by the provider's usual lag. */
function unshownPoints(history: History, { now, canBill }: Situation): number {
  const { price, lag } = history.costs;
  if (!canBill) return Math.max(-history.balance - NOISE_POINTS, unshownTokens(history, now) * (price?.usual ?? 0));
  return Math.max(-history.balance, unshownTokens(history, now, Math.max(lag, FEARED_LAG)) * (price?.highest ?? 0));
}

function learnedShare(history: History, ratio: number, endsAt: number, { now, settings }: Situation): Share {
  const { routine, recentPace } = history;
  const presence = Math.min(1, recentPace / (SURELY_AT_WORK * routine.pace));
  const { points, hoursAtRisk } = forecast(routine, now - history.costs.lag, endsAt, presence);
  const pace = Math.max(routine.pace, recentPace, LEAST_PACE * fillingPace(history.finest.minutes)) * ratio;
  const flatOut = pace * hoursAtRisk;
  return {
    expected: points * ratio,
    // Busy and quiet spells even out, so the larger part of the margin grows only with the root of the time.
    need: points * ratio + flatOut * (MARGIN.steady + MARGIN.bursts / Math.sqrt(hoursAtRisk + MARGIN.burstHours)),
    reserve: Math.min(settings.reservePercent, MARGIN.reserve * flatOut),
  };
}

/** With no routine to go by, the owner is taken to keep up this window's pace so far, or half an even pace. */
function guessedShare(
  { minutes, usedPercent }: QuotaWindow,
  windows: readonly QuotaWindow[],
  timeLeft: number,
  { reservePercent }: PlannerSettings,
): Share {
  const reserve = reservePercent * Math.min(1, timeLeft / GUESS.reserveReleasedOver);
  if (minutes === null) return { expected: 0, need: 0, reserve };
  const length = minutes * MINUTE;
  const expected = (timeLeft * usedPercent) / Math.max(length - timeLeft, length / 10);
  const need = Math.max(GUESS.margin * expected, (50 * timeLeft) / length);
  // An hour's pace says little about the next four, and must not strand a longer window's surplus.
  const isShorter = windows.some((other) => (other.minutes ?? 0) > minutes);
  return { expected, need: isShorter ? Math.min(need, GUESS.mostOfShorterWindow) : need, reserve };
}
