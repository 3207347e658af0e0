import type { QuotaWindow } from "../../model/quota.ts";
import { HOUR, MINUTE } from "../../model/time.ts";
import { JITTER } from "../windows.ts";
import { addLag, addToBurn, addToStretch, type Costs, endBurn, NO_COSTS, settleBurn } from "./costs.ts";
import { keyOf, type TimedWindow } from "./reading.ts";
import { addInterval, LONGEST_WAKING_GAP, noRoutine, type Routine } from "./routine.ts";
import { addMovement, NO_SCALE, ratioOf, type Scale } from "./scales.ts";

/** Amounts are in points: percent of the finest window, which is the shortest and so shows use best. */
export interface History {
  finest: { key: string; minutes: number };
  /** How long the account has been watched, sleep left out. */
  watched: number;
  last: { at: number; windows: QuotaWindow[]; botTokens: number };
  costs: Costs;
  scales: Record<string, Scale>;
  routine: Routine;
  /** Movement less our own spend, not yet put down to the owner. Below zero, the readings are behind us. */
  balance: number;
  burnBeganAt: number;
  botSeenAt: number;
  ownerSeenAt: number;
  /** The owner's points per hour just lately. */
  recentPace: number;
}

/** The time between two readings. */
interface Interval {
  from: number;
  ms: number;
  awake: boolean;
  tokens: number;
  /** Whether movement in it may be ours. */
  working: boolean;
  /** How far the finest window moved. Null when it was reset, moved or replaced. */
  moved: number | null;
}

/** Movement this soon after our last tokens may still be ours. */
const ECHO = 10 * MINUTE;
/** A larger fall within one window is the provider's doing, not a reading that lags. */
const LARGEST_DIP = 5;
/** While we work, rounding and the spread of prices look like this much use by someone else. */
const DOUBT = { points: 1, shareOfOurs: 0.2 };
/** Errors are forgotten over this time and, since they come of our own work, over no fewer of our points than this. */
const BALANCE_MEMORY = { ms: 40 * MINUTE, points: 20 };
const RECENT_PACE_MEMORY = 45 * MINUTE;
/** The recent pace, in points per hour and as a share of ours, that shows the owner while we work. */
const OWNER_SIGN = { pace: 1.5, shareOfOurs: 0.03 };
/** How far into a burn the readings' lag is measured. */
const LAG_TEST_AFTER = 15 * MINUTE;

export function begin(finest: TimedWindow, last: History["last"]): History {
  return {
    finest: { key: keyOf(finest), minutes: finest.minutes },
    watched: 0,
    last,
    costs: NO_COSTS,
    scales: {},
    routine: noRoutine(finest.minutes),
    balance: 0,
    burnBeganAt: 0,
    botSeenAt: 0,
    ownerSeenAt: 0,
    recentPace: 0,
  };
}

/** Learns from the time between the last reading and a later one. */
export function advance(history: History, finest: TimedWindow, last: History["last"]): History {
  const from = history.last.at;
  const ms = last.at - from;
  const tokens = Math.max(0, last.botTokens - history.last.botTokens);
  const resting = from - history.botSeenAt >= ECHO;
  const moved = movement(history, finest, last.at);
  const interval = { from, ms, awake: ms <= LONGEST_WAKING_GAP, tokens, working: tokens > 0 || !resting, moved };

  let costs = learnCosts(history, interval);
  const { owner, balance } =
    moved === null
      ? { owner: movementAcrossReset(history, finest, last) - tokens * (costs.price?.usual ?? 0), balance: 0 }
      : split(history, costs, interval, moved);
  const ownerPoints = costs.price || !interval.working ? Math.max(0, owner) : 0;

  const burnBeganAt = tokens > 0 && resting ? from : history.burnBeganAt;
  const lagTestAt = burnBeganAt + LAG_TEST_AFTER;
  if (tokens > 0 && moved !== null && from < lagTestAt && lagTestAt <= last.at) costs = addLag(costs, 0 - balance);
  const fade = Math.exp(-ms / RECENT_PACE_MEMORY);
  const recentPace = history.recentPace * fade + ((1 - fade) * ownerPoints * HOUR) / ms;
  return {
    finest: history.finest,
    watched: history.watched + (interval.awake ? ms : 0),
    last,
    costs,
    scales: rescale(history, last, moved, interval.working ? "bot" : "owner"),
    routine: addInterval(history.routine, from, last.at, ownerPoints),
    balance,
    burnBeganAt,
    botSeenAt: tokens > 0 ? last.at : history.botSeenAt,
    ownerSeenAt: showsOwner(interval, costs, ownerPoints, recentPace) ? last.at : history.ownerSeenAt,
    recentPace,
  };
}

/** The tokens that a reading at `at` does not show yet, going by the provider's usual lag. */
export function unshownTokens({ costs, burnBeganAt, botSeenAt }: History, at: number, lag = costs.lag): number {
  return Math.max(0, botSeenAt - Math.max(burnBeganAt, at - lag)) * (costs.speed ?? 0);
}

function learnCosts(history: History, { from, ms, awake, tokens, working, moved }: Interval): Costs {
  const costs = tokens > 0 && awake ? addToStretch(history.costs, tokens, ms) : history.costs;
  if (moved === null) return endBurn(costs, unshownTokens(history, from));
  return working && awake ? addToBurn(costs, moved, tokens) : settleBurn(costs);
}

/** Takes our own use out of a movement. What cannot be told yet is carried over in the balance. */
function split(history: History, costs: Costs, interval: Interval, moved: number): { owner: number; balance: number } {
  const price = costs.price?.usual ?? 0;
  const ours = interval.tokens * price;
  const age = Math.min(interval.ms / BALANCE_MEMORY.ms, interval.working ? ours / BALANCE_MEMORY.points : Infinity);
  // What a lagging reading has yet to show is no error.
  const settled = -unshownTokens(history, interval.from) * price;
  const unexplained = settled + (history.balance - settled) * Math.exp(-age) + moved - ours;
  const owner = Math.max(0, unexplained - (interval.working ? DOUBT.points + DOUBT.shareOfOurs * ours : 0));
  return { owner, balance: costs.price || !interval.working ? unexplained - owner : 0 };
}

function showsOwner({ awake, working, moved }: Interval, costs: Costs, points: number, recentPace: number): boolean {
  if (!awake || points === 0 || moved === 0) return false;
  const ourPace = (costs.price?.usual ?? 0) * (costs.speed ?? 0) * HOUR;
  return working ? recentPace >= OWNER_SIGN.pace + OWNER_SIGN.shareOfOurs * ourPace : points >= (moved ?? 0) / 2;
}

function earlier({ last }: History, window: QuotaWindow): QuotaWindow | undefined {
  const key = keyOf(window);
  return last.windows.find((other) => keyOf(other) === key);
}

/** How far a window has moved since the last reading. Null when it has been reset, moved or replaced. */
function movement(history: History, window: QuotaWindow, at: number): number | null {
  const before = earlier(history, window);
  if (!before) return null;
  const moved = window.usedPercent - before.usedPercent;
  const same =
    before.resetsAt === null
      ? at - history.last.at < (window.minutes ?? Infinity) * MINUTE
      : Math.abs((window.resetsAt ?? 0) - before.resetsAt) <= JITTER;
  return same && moved >= -LARGEST_DIP ? moved : null;
}

/** The least that was used since the last reading, when the finest window cannot tell. */
function movementAcrossReset(history: History, finest: QuotaWindow, { at, windows }: History["last"]): number {
  // A window that was replaced before its time may show use that is not new.
  const ranOut = (earlier(history, finest)?.resetsAt ?? 0) <= at + JITTER;
  const shown = ranOut ? finest.usedPercent : 0;
  if (at - history.last.at <= LONGEST_WAKING_GAP) return shown;
  const byLongerWindows = windows.map((window) => {
    if (window.scope || !window.minutes) return 0;
    // Until it is learned: on known plans, a week holds about as much as six five-hour windows.
    const guess = Math.sqrt(history.finest.minutes / window.minutes);
    return (
      (movement(history, window, at) ?? 0) / (ratioOf(history.scales[keyOf(window)] ?? NO_SCALE, "owner") ?? guess)
    );
  });
  return Math.max(shown, ...byLongerWindows);
}

function rescale(
  history: History,
  last: History["last"],
  points: number | null,
  by: "owner" | "bot",
): History["scales"] {
  const scales: History["scales"] = {};
  for (const window of last.windows) {
    const key = keyOf(window);
    if (key === history.finest.key) continue;
    const scale = history.scales[key] ?? NO_SCALE;
    const moved = movement(history, window, last.at);
    scales[key] =
      moved === null || points === null ? { ...scale, hidden: 1 } : addMovement(scale, window, by, [moved, points]);
  }
  return scales;
}
