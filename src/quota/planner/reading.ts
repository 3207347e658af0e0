import type { QuotaWindow, Reading } from "../../model/quota.ts";
import { DAY, formatDuration, MINUTE } from "../../model/time.ts";
import { JITTER, LONGEST_WAIT, UNSTARTED_PERCENT, windowName } from "../windows.ts";

const STALE_AFTER = 20 * MINUTE;

export type TimedWindow = QuotaWindow & { minutes: number };

/** Windows are told apart by length and model. Months of different lengths are one window. */
export function keyOf({ minutes, scope }: Pick<QuotaWindow, "minutes" | "scope">): string {
  const length = isMonth(minutes) ? "month" : String(minutes);
  return scope ? `${length} ${scope.toLowerCase()}` : length;
}

function isMonth(minutes: number | null): boolean {
  return minutes !== null && minutes * MINUTE >= 28 * DAY;
}

export function isUnstarted(window: QuotaWindow): boolean {
  return window.resetsAt === null && window.usedPercent <= UNSTARTED_PERCENT;
}

/** A scope is a display name such as `Opus 4.5`, and a model is an id such as `claude-opus-4-5`, or an alias. */
export function binds({ scope }: QuotaWindow, model: string | null): boolean {
  if (!scope || !model) return true;
  const [named, used] = [bare(scope), bare(model)];
  return used.includes(named) || named.includes(used);
}

function bare(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, "");
}

/** The windows that set the timing, longest first. Per-model ones only limit the amount, unless there is no other. */
export function clocksOf(windows: readonly QuotaWindow[]): TimedWindow[] {
  const timed = windows.filter((window): window is TimedWindow => window.minutes !== null);
  const shared = timed.filter((window) => !window.scope);
  return (shared.length > 0 ? shared : timed).sort((a, b) => b.minutes - a.minutes);
}

/** Why the reading cannot be believed at `now`, or null when it can. */
export function faultIn({ at, windows }: Reading, now: number): string | null {
  if (windows.length === 0) return "The provider reported no quota window.";
  if (!(at <= now + JITTER)) return "The reading is dated in the future: check this machine's clock.";
  if (now - at > STALE_AFTER) return `The reading is stale: it is ${formatDuration(now - at)} old.`;
  for (const window of windows) {
    const { minutes, usedPercent, resetsAt } = window;
    if (minutes !== null && !(minutes > 0 && minutes * MINUTE <= LONGEST_WAIT)) {
      return "The provider reported a window of impossible length.";
    }
    if (!(usedPercent >= 0 && Number.isFinite(usedPercent))) {
      return `The ${windowName(window)} window shows an impossible amount used.`;
    }
    if (resetsAt === null) continue;
    if (resetsAt <= now) return `The reading is stale: its ${windowName(window)} window has already ended.`;
    const span = minutes === null || isMonth(minutes) ? LONGEST_WAIT : minutes * MINUTE;
    if (!(resetsAt <= now + span + JITTER)) return `The ${windowName(window)} window shows an impossible reset time.`;
  }
  return null;
}
