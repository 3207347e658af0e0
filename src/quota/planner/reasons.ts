import type { Claim, QuotaWindow } from "../../model/quota.ts";
import { formatDuration } from "../../model/time.ts";
import { windowName } from "../windows.ts";
import { expiringPercent, type Gauge } from "./gauge.ts";
import type { Room } from "./room.ts";
import type { Timing } from "./timing.ts";

function percent(amount: number): string {
  return amount < 1 ? "under 1%" : `${Math.round(amount)}%`;
}

/** `The weekly window is 40% used and resets in 2 d`. */
export function standing(window: QuotaWindow, now: number): string {
  const used = window.usedPercent >= 100 ? "spent" : `${Math.floor(window.usedPercent)}% used`;
  const reset = window.resetsAt === null ? "" : ` and resets in ${formatDuration(window.resetsAt - now)}`;
  return `The ${windowName(window)} window is ${used}${reset}`;
}

export function whyFull({ gauge, heldBy }: Room, ownerAtWork: boolean, now: number): string {
  const ceiling = percent(100 - gauge.left + gauge.leftToCeiling);
  const causes = {
    need: `${ownerAtWork ? "you are at work, and " : ""}the rest is kept for your forecast need`,
    reserve: "the rest is kept as your reserve",
    ceiling: `another step would pass its ceiling of ${ceiling}`,
    bill: "another step could run past the limit, which this account may be billed for",
    limit: "too little is left for another step",
  };
  return `${standing(gauge.window, now)}: ${causes[heldBy]}.`;
}

/** Why surplus is spent now, or is not. */
export function whyTimed(timing: Timing, longest: Gauge, now: number): string {
  const { window } = longest;
  if (timing.kind === "open") {
    return `The ${windowName(timing.window)} window is started now, so that its quota can be used in time.`;
  }
  if (window.resetsAt === null)
    return `The ${windowName(window)} window has not started, so nothing is about to expire.`;
  const surplus = `${standing(window, now)}: ${percent(expiringPercent(longest))} would expire unused`;
  if (timing.kind === "burn") return `${surplus}.`;
  if (timing.kind === "trial") return `${surplus}, and a first burn will show what work costs.`;
  if (timing.until === null) return `${standing(window, now)}: nothing is expected to be left over.`;
  return `${surplus}, but spending it can wait ${formatDuration(timing.until - now)}.`;
}

export function whyGranted(claim: Exclude<Claim, "surplus">, { gauge, free }: Room, now: number): string {
  const beyond = { approved: " beyond your forecast need and reserve", requested: " beyond your reserve", now: "" };
  return `${standing(gauge.window, now)}: ${percent(free)} is free${beyond[claim]}.`;
}
