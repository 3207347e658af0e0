import { NightshiftError } from "../model/errors.ts";
import type { QuotaSignal, QuotaWindow, Reading } from "../model/quota.ts";
import { formatDuration, HOUR, MINUTE } from "../model/time.ts";
import { oneLine } from "./fault.ts";
import { JITTER, LONGEST_WAIT, sameWindow, windowName } from "./windows.ts";

export type SeenWindow = Extract<QuotaSignal, { kind: "windows" }>["windows"][number];
type RefusalSignal = Extract<QuotaSignal, { kind: "refusal" }>;

/** A stop on an account that outlasts the tick, whatever its readings show. */
export interface Hold {
  kind: "spent" | "overage" | "fair-use" | "other-account" | "back-off";
  cause: string;
  /** Null: until the owner lifts it. */
  until: number | null;
  /** How many back-offs have followed one another. */
  strikes?: number;
  /** The window, as a run saw it, that did not match the reading. */
  seen?: SeenWindow;
}

const end = (hold: Hold): number => hold.until ?? Infinity;

/** The hold that lasts longest. */
export function activeHold(holds: readonly Hold[], now: number): Hold | undefined {
  return holds.filter((hold) => end(hold) > now).sort((a, b) => end(b) - end(a))[0];
}

/** Keeps one hold of each kind, and never shortens one. */
export function addHold(holds: readonly Hold[], hold: Hold): Hold[] {
  const longer = holds.find((other) => other.kind === hold.kind && end(other) >= end(hold));
  return [...holds.filter((other) => other.kind !== hold.kind), longer ?? hold];
}

export function holdForRefusal(
  signal: RefusalSignal,
  { holds, reading, now }: { holds: readonly Hold[]; reading: Reading | undefined; now: number },
): Hold {
  const detail = oneLine(signal.detail);
  const resets = [signal.resetsAt, fullestWindow(reading)?.resetsAt];
  const reset = resets.find((at) => at && at > now && at < now + LONGEST_WAIT) ?? null;
  switch (signal.refusal) {
    case "fair-use":
      return { kind: "fair-use", cause: `The provider restricted this account for fair use (${detail})`, until: null };
    case "overage":
      return { kind: "overage", cause: `A run went over to paid usage (${detail})`, until: reset };
    case "spent":
      // With no reset known this is only a pause: after it, a reading still has to show room.
      return { kind: "spent", cause: `A run found the quota spent (${detail})`, until: reset ?? now + HOUR };
    default: {
      const last = holds.find((hold) => hold.kind === "back-off" && end(hold) > now - HOUR);
      if (last && end(last) > now) return last;
      const strikes = (last?.strikes ?? 0) + 1;
      const until = now + Math.min(HOUR, MINUTE * 2 ** (strikes - 1));
      return { kind: "back-off", cause: `The provider turned a run away (${detail})`, until, strikes };
    }
  }
}

/** Two accounts seldom share reset times, so a run that reports other ones is not on the account that was read. */
export function holdForMismatch(windows: readonly SeenWindow[], reading: Reading, now: number): Hold | undefined {
  // An unstarted window gets its reset from the run itself, and one that has just ended is followed by a new one.
  const running = ({ resetsAt }: SeenWindow): boolean => resetsAt !== null && resetsAt > now + JITTER;
  const seen = windows.filter(running).find((window) => {
    const read = reading.windows.find((other) => sameWindow(other, window));
    return read && running(read) && !sameReset(read, window);
  });
  if (!seen) return undefined;
  const cause = `A run saw another reset time for the ${windowName(seen)} window than the reading has, so the bot's login may belong to another account`;
  return { kind: "other-account", cause, until: null, seen };
}

/** A reading that agrees with what the run saw shows that the provider had moved the reset. */
export function isDisproved({ seen }: Hold, reading: Reading): boolean {
  return seen !== undefined && reading.windows.some((window) => sameWindow(window, seen) && sameReset(window, seen));
}

export function explainHold(hold: Hold, name: string, now: number): NightshiftError {
  const code = `quota-${hold.kind}`;
  if (hold.until !== null) {
    const remedy = `Nothing runs on it for ${formatDuration(hold.until - now)}.`;
    return new NightshiftError({ code, reach: "passing", cause: hold.cause, remedy });
  }
  const first = hold.seen ? "Log the bot in to the account that your own CLI uses" : "Settle it with the provider";
  const remedy = `${first}, then run \`nightshift quota --unblock ${name}\`.`;
  return new NightshiftError({ code, reach: "setup", cause: hold.cause, remedy });
}

function sameReset(a: SeenWindow, b: SeenWindow): boolean {
  return a.resetsAt !== null && b.resetsAt !== null && Math.abs(a.resetsAt - b.resetsAt) <= JITTER;
}

function fullestWindow(reading: Reading | undefined): QuotaWindow | undefined {
  return reading?.windows.toSorted((a, b) => b.usedPercent - a.usedPercent || (b.resetsAt ?? 0) - (a.resetsAt ?? 0))[0];
}
