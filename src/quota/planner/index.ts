import type { Claim, Reading } from "../../model/quota.ts";
import { formatDuration, MINUTE } from "../../model/time.ts";
import type { Plan, PlannerSettings } from "./types.ts";

export { type Ceiling, DEFAULT_SETTINGS, type Plan, type PlannerSettings, type WindowOutlook } from "./types.ts";

/** What has been learned of one account. Plain JSON; habits of another version are started afresh. */
export interface Habits {
  version: number;
}

export function noHabits(): Habits {
  return { version: 0 };
}

/** Learns from a reading. `botTokens` is all that we have spent on this account so far. Call it before `plan`. */
export function observe(habits: Habits, _reading: Reading, _botTokens: number): Habits {
  return habits;
}

export interface PlanInput {
  habits: Habits;
  reading: Reading;
  now: number;
  claim: Claim;
  settings: PlannerSettings;
}

export function plan({ reading, now, claim, settings }: PlanInput): Plan {
  const outlook = reading.windows.map((window) => ({ window, ownerNeedPercent: null, expiringPercent: null }));
  const skip = (reason: string): Plan => ({ lanes: 0, tokens: 0, until: null, reason, outlook, nextBurnAt: null });
  const longest = reading.windows.toSorted((a, b) => (b.minutes ?? 0) - (a.minutes ?? 0))[0];
  if (!longest || reading.blocked) return skip("The provider offers no quota.");
  const limit = claim === "now" ? 99 : 100 - settings.reservePercent;
  if (reading.windows.some((window) => window.usedPercent >= limit)) return skip("Too little quota is left.");
  const run = (until: number | null, reason: string): Plan => ({
    ...skip(reason),
    lanes: settings.maxLanes,
    tokens: null,
    until,
  });
  if (claim !== "surplus") return run(null, "There is quota to spare.");
  const left = (longest.resetsAt ?? Infinity) - now;
  if (left < 5 * MINUTE || left > 50 * MINUTE) return skip("No quota is about to expire.");
  return run(longest.resetsAt, `Unused quota expires in ${formatDuration(left)}.`);
}
