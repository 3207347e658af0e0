import type { Claim, Reading } from "../../model/quota.ts";
import { MINUTE } from "../../model/time.ts";
import { windowName } from "../windows.ts";
import { expiringPercent, type Gauge, gaugeOf, ownerIsAtWork, type Situation } from "./gauge.ts";
import { type Habits, historyFor } from "./habits.ts";
import { binds, faultIn, isUnstarted } from "./reading.ts";
import { standing, whyFull, whyGranted, whyTimed } from "./reasons.ts";
import { type Room, roomIn } from "./room.ts";
import { type Schedule, scheduleOf } from "./timing.ts";
import type { Limits, Plan, PlannerSettings, WindowOutlook } from "./types.ts";

interface PlanInput {
  habits: Habits;
  reading: Reading;
  now: number;
  claim: Claim;
  settings: PlannerSettings;
}

const LEAST_TIME_TO_START = 5 * MINUTE;

/** Decides what a claim may spend now. */
export function plan({ habits, reading, now, claim, settings }: PlanInput): Plan {
  const fault = faultIn(reading, now);
  if (fault) return { ...skip(fault), outlook: reading.windows.map(noOutlook), nextBurnAt: null };

  const history = historyFor(habits, reading.windows);
  const situation = { history, now, settings, canBill: reading.paidOverage ?? !settings.cannotBill };
  const all = reading.windows.map((window) => gaugeOf(window, reading.windows, situation));
  const gauges = all.filter(({ window }) => binds(window, settings.model));
  const schedule = scheduleOf(gauges, situation);
  const refusal = whyRefused(reading, gauges, claim, situation);
  const limits = refusal ? skip(refusal) : allow(gauges, claim, schedule, situation);
  const burning = claim === "surplus" && limits.lanes > 0;
  const nextBurnAt = burning ? now : reading.blocked ? null : nextBurn(gauges, schedule, now);
  return { ...limits, outlook: all.map(outlookOf), nextBurnAt };
}

function skip(reason: string): Limits {
  return { lanes: 0, tokens: 0, unbilledTokens: 0, until: null, reason };
}

/** What stops a claim whatever the amounts. */
function whyRefused(reading: Reading, gauges: Gauge[], claim: Claim, { history, now }: Situation): string | null {
  const spent = gauges.find(({ window }) => window.usedPercent >= 100);
  if (spent) return `${standing(spent.window, now)}.`;
  if (reading.blocked) return "The provider refuses included quota, whatever its percentages show.";
  if (gauges.length === 0) return "The provider reported no quota window for the model in use.";
  if (claim === "now") return null;
  const undated = gauges.find(({ window }) => window.minutes && window.resetsAt === null && !isUnstarted(window));
  if (undated)
    return `The ${windowName(undated.window)} window is in use, but its reset time is missing or impossible.`;
  if (claim === "requested") return null;
  const ending = gauges.find(({ endsAt }) => endsAt - now < LEAST_TIME_TO_START);
  if (ending) return `${standing(ending.window, now)}: that is too soon to start anything.`;
  return claim === "approved" && ownerIsAtWork(history, now) ? "You are at work, so this waits until you stop." : null;
}

function allow(gauges: Gauge[], claim: Claim, schedule: Schedule | null, situation: Situation): Limits {
  if (claim === "surplus") return allowSurplus(gauges, schedule, situation);
  const rooms = gauges.map((gauge) => roomIn(gauge, claim, situation));
  const tightest = rooms.reduce((a, b) => (b.free < a.free ? b : a));
  const allowance = grant(rooms, whyGranted(claim, tightest, situation.now), situation);
  // Work that the owner asked for may run on into the next window.
  return claim === "approved" ? allowance : { ...allowance, until: null };
}

function allowSurplus(gauges: Gauge[], schedule: Schedule | null, situation: Situation): Limits {
  if (!schedule) return skip("No window has a known length, so nothing is known to expire.");
  const { timing, longest } = schedule;
  const reason = whyTimed(timing, longest, situation.now);
  const roomFor = (gauge: Gauge): Room => roomIn(gauge, "surplus", situation);
  if (timing.kind === "wait") return skip(reason);
  if (timing.kind !== "open") return grant(gauges.map(roomFor), reason, situation);

  // One step starts a window, and that needs no more margin for the owner than their reserve.
  const rooms = gauges.map((gauge) =>
    roomFor(isUnstarted(gauge.window) ? { ...gauge, need: gauge.expected + gauge.reserve } : gauge),
  );
  const { lanes, tokens, ...rest } = grant(rooms, reason, situation);
  return { ...rest, lanes: Math.min(1, lanes), tokens: tokens && Math.min(tokens, situation.settings.stepTokens) };
}

function grant(rooms: Room[], reason: string, { history, now }: Situation): Limits {
  const full = rooms.findLast(({ lanes }) => lanes === 0);
  if (full) return skip(whyFull(full, ownerIsAtWork(history, now), now));
  const finite = (amount: number): number | null => (amount === Infinity ? null : amount);
  return {
    lanes: Math.min(...rooms.map(({ lanes }) => lanes)),
    tokens: finite(Math.min(...rooms.map(({ tokens }) => tokens ?? Infinity))),
    unbilledTokens: finite(Math.min(...rooms.map(({ unbilledTokens }) => unbilledTokens))),
    until: finite(Math.min(...rooms.map(({ gauge }) => gauge.endsAt))),
    reason,
  };
}

function nextBurn(gauges: Gauge[], schedule: Schedule | null, now: number): number | null {
  if (!schedule || expiringPercent(schedule.longest) < 1) return null;
  const due = schedule.timing.kind === "wait" ? schedule.timing.until : now;
  const spentUntil = gauges.map(({ window, endsAt }) => (window.usedPercent >= 100 ? endsAt : now));
  const at = Math.max(due ?? Infinity, ...spentUntil);
  return at < schedule.longest.endsAt ? at : null;
}

function outlookOf(gauge: Gauge): WindowOutlook {
  const { window } = gauge;
  if (window.minutes === null || window.resetsAt === null) return noOutlook(window);
  const expiring = expiringPercent(gauge);
  return { window, ownerNeedPercent: Math.max(0, 100 - window.usedPercent - expiring), expiringPercent: expiring };
}

function noOutlook(window: WindowOutlook["window"]): WindowOutlook {
  return { window, ownerNeedPercent: null, expiringPercent: null };
}
