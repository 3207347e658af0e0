import type { QuotaWindow } from "../model/quota.ts";
import { DAY, formatDuration, MINUTE } from "../model/time.ts";
import { oneLine } from "./fault.ts";

export const FIVE_HOURS = 300;
export const WEEK = 7 * 24 * 60;
/** Reset times wobble between reads, and clocks differ. */
export const JITTER = 2 * MINUTE;
/** No plan has a window that is longer. */
export const LONGEST_WAIT = 32 * DAY;
/** Some providers show this much use in a window that has not started. */
export const UNSTARTED_PERCENT = 1;

type WindowKey = Pick<QuotaWindow, "minutes" | "scope">;

/** Clamps the use, drops impossible resets, and puts account-wide windows first, the shortest leading. */
export function tidyWindows(windows: readonly QuotaWindow[], now: number): QuotaWindow[] {
  const length = (window: QuotaWindow): number => (window.minutes === null ? LONGEST_WAIT : window.minutes * MINUTE);
  return windows
    .map((window) => {
      const { minutes, usedPercent, resetsAt, scope } = window;
      const impossible = resetsAt !== null && resetsAt > now + length(window) + JITTER;
      const unstarted = resetsAt !== null && resetsAt <= now && usedPercent === 0;
      return {
        minutes,
        usedPercent: Math.min(100, usedPercent),
        resetsAt: impossible || unstarted ? null : resetsAt,
        ...(scope === undefined ? {} : { scope: oneLine(scope) }),
      };
    })
    .sort((a, b) => Number("scope" in a) - Number("scope" in b) || length(a) - length(b));
}

export function sameWindow(a: WindowKey, b: WindowKey): boolean {
  return a.minutes === b.minutes && a.scope?.toLowerCase() === b.scope?.toLowerCase();
}

/** `5 h`, `weekly`, `weekly Opus`. */
export function windowName({ minutes, scope }: WindowKey): string {
  return [lengthName(minutes), scope].filter(Boolean).join(" ");
}

function lengthName(minutes: number | null): string {
  if (minutes === null) return "unknown-length";
  if (minutes === WEEK) return "weekly";
  if (minutes * MINUTE === DAY) return "24 h";
  return minutes * MINUTE >= 28 * DAY ? "monthly" : formatDuration(minutes * MINUTE);
}

/** The length of the calendar month (UTC) that ends at `resetsAt`. */
export function monthMinutes(resetsAt: number): number {
  const end = new Date(resetsAt);
  const daysInMonthBefore = new Date(Date.UTC(end.getUTCFullYear(), end.getUTCMonth(), 0)).getUTCDate();
  return (daysInMonthBefore * DAY) / MINUTE;
}
