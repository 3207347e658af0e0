import type { QuotaWindow } from "../../model/quota.ts";
import { MINUTE } from "../../model/time.ts";
import { expiringPercent, type Gauge, knowsRoutine, type Situation } from "./gauge.ts";
import { clocksOf, isUnstarted, type TimedWindow } from "./reading.ts";
import { awakeTime, forecast, type Routine, TICK } from "./routine.ts";
import type { PlannerSettings } from "./types.ts";

export type Timing =
  | { kind: "burn" }
  /** Spend a little, to learn what it costs. */
  | { kind: "trial" }
  /** Start this window now, so that it ends in time to be used. */
  | { kind: "open"; window: QuotaWindow }
  | { kind: "wait"; until: number | null };

export interface Schedule {
  /** The window whose remainder is really lost at its reset. */
  longest: Gauge;
  timing: Timing;
}

type TimedGauge = Gauge & { window: TimedWindow };

/** Tokens that must be spent by a given time, or be lost. */
interface Goal {
  tokens: number;
  by: number;
}

/** How work gets done on this machine. */
interface Workshop {
  routine: Routine;
  /** Tokens per millisecond that can be counted on. */
  speed: number;
}

const LAST_STRETCH = 50 * MINUTE;
/** A trial falls in this last share of a long window, in time to plan the rest. */
const TRIAL_SHARE = 1 / 6;
/** The shares of our speed, of later windows' room and of the owner's expected use that the timing relies on. */
const COUNT_ON = { speed: 0.85, room: 0.8, ownerUse: 0.4 };

/** When to spend the surplus. Null when no window has a known length. */
export function scheduleOf(gauges: Gauge[], situation: Situation): Schedule | null {
  const clocks = clocksOf(gauges.map(({ window }) => window)).flatMap((window) =>
    gauges.filter((gauge): gauge is TimedGauge => gauge.window === window),
  );
  const [longest] = clocks;
  return longest ? { longest, timing: timingOf(longest, clocks, situation) } : null;
}

function timingOf(longest: TimedGauge, clocks: TimedGauge[], situation: Situation): Timing {
  const { history, now, settings } = situation;
  const { window, endsAt } = longest;
  if (isUnstarted(window)) return knowsRoutine(history) ? { kind: "open", window } : { kind: "wait", until: null };
  const speed = clocks.every(({ price }) => price) ? history?.costs.speed : null;
  if (speed && knowsRoutine(history)) {
    return learnedTiming(clocks, { routine: history.routine, speed: sureSpeed(speed, settings) }, now);
  }

  if (endsAt - now <= LAST_STRETCH) return { kind: "burn" };
  const starts = (speed ? [longest] : clocks).map(({ window }) => (window.resetsAt ?? Infinity) - LAST_STRETCH);
  if (knowsRoutine(history)) starts.push(endsAt - TRIAL_SHARE * window.minutes * MINUTE);
  const start = Math.min(...starts);
  if (start <= now) return { kind: "trial" };
  return { kind: "wait", until: expiringPercent(longest) < 1 ? null : start };
}

/** A tick that has run all the tasks it may start waits for the next one. */
function sureSpeed(fullSpeed: number, { tokensPerTick, uptake }: PlannerSettings): number {
  const speed = tokensPerTick ? tokensPerTick / (Math.ceil(tokensPerTick / fullSpeed / TICK) * TICK) : fullSpeed;
  return COUNT_ON.speed * uptake * speed;
}

/** From the longest window down, each takes on the part of the goal that the windows after it cannot carry. */
function learnedTiming(clocks: TimedGauge[], workshop: Workshop, now: number): Timing {
  let goal: Goal = { tokens: Infinity, by: Infinity };
  for (const [index, gauge] of clocks.entries()) {
    const { window, endsAt } = gauge;
    if (index > 0) {
      const rest = carry(goal, isUnstarted(window) ? now + TICK : endsAt, clocks.slice(index), workshop);
      if (rest.tokens <= 0) return { kind: "wait", until: rest.by };
      goal = { tokens: rest.tokens, by: goal.by };
    }
    goal = { tokens: Math.min(goal.tokens, surplusTokens(gauge)), by: Math.min(goal.by, endsAt) };
    if (goal.tokens <= 0) return { kind: "wait", until: index > 0 ? goal.by : null };
  }
  const start = latestStart(goal, workshop, now);
  if (start <= now) return { kind: "burn" };
  const unstarted = clocks.find(({ window }) => isUnstarted(window));
  return unstarted ? { kind: "open", window: unstarted.window } : { kind: "wait", until: start };
}

/** Plans for an owner who uses less than expected, since quota that they leave at the end cannot be spent in time. */
function surplusTokens({ left, leftToCeiling, expected, price }: Gauge): number {
  return Math.min(leftToCeiling, left - COUNT_ON.ownerUse * expected) / (price?.usual ?? Infinity);
}

/** Fills whole windows like the first of `clocks`, from the goal's time back to `from`. Returns what is left over. */
function carry(goal: Goal, from: number, clocks: TimedGauge[], { routine, speed }: Workshop): Goal {
  const span = (clocks[0]?.window.minutes ?? Infinity) * MINUTE;
  let { tokens, by } = goal;
  while (tokens > 0 && by - span >= from) {
    const { points } = forecast(routine, by - span, by, 0);
    const capacities = clocks.map(({ window, left, leftToCeiling, ownerRatio, price }) => {
      const windows = span / (window.minutes * MINUTE);
      const free = Math.min(windows * (100 - left + leftToCeiling), windows * 100 - points * (ownerRatio ?? 0));
      return (COUNT_ON.room * Math.max(0, free)) / (price?.usual ?? Infinity);
    });
    tokens -= Math.min(speed * awakeTime(routine, by - span, by), ...capacities);
    by -= span + TICK;
  }
  return { tokens, by: Math.max(by, from) };
}

/** A tick early, because the next chance to start is a tick away. */
function latestStart({ tokens, by }: Goal, { routine, speed }: Workshop, now: number): number {
  let [start, needed] = [by, tokens / speed];
  while (needed > 0 && start > now) {
    const stride = Math.max(5 * MINUTE, needed);
    needed -= awakeTime(routine, Math.max(now, start - stride), start);
    start -= stride;
  }
  return start - TICK;
}
