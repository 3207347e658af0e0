import type { QuotaWindow, Reading } from "../../model/quota.ts";
import { DAY, HOUR } from "../../model/time.ts";
import { advance, begin, type History } from "./history.ts";
import { clocksOf, faultIn, keyOf } from "./reading.ts";

const VERSION = 1;

/** What has been learned of one account. Plain JSON; habits of another version are started afresh. */
export interface Habits {
  version: number;
  history: History | null;
}

export function noHabits(): Habits {
  return { version: VERSION, history: null };
}

/** The history, where it was learned from windows like these. */
export function historyFor(habits: Habits, windows: QuotaWindow[]): History | null {
  const history = habits.version === VERSION ? habits.history : null;
  const finest = clocksOf(windows).at(-1);
  return finest && history?.finest.key === keyOf(finest) ? history : null;
}

/** Learns from a reading. `botTokens` is all that we have spent on this account so far. Call it before `plan`. */
export function observe(habits: Habits, reading: Reading, botTokens: number): Habits {
  const finest = clocksOf(reading.windows).at(-1);
  if (!finest || !Number.isFinite(botTokens) || faultIn(reading, reading.at)) return habits;
  const last = { at: reading.at, windows: reading.windows, botTokens };
  const history = historyFor(habits, reading.windows);
  if (!history) {
    const old = habits.version === VERSION ? habits.history : null;
    // A row that is left out of a few readings is no change of plan.
    if (old && old.finest.minutes <= finest.minutes && reading.at - old.last.at < DAY) return habits;
    return { version: VERSION, history: begin(finest, last) };
  }
  if (reading.at > history.last.at) return { version: VERSION, history: advance(history, finest, last) };
  // A reading seen again teaches nothing. One from much earlier means that the clock was set back.
  if (history.last.at - reading.at < HOUR) return habits;
  return { version: VERSION, history: { ...history, last, botSeenAt: 0, ownerSeenAt: 0 } };
}
