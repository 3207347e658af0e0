import { MINUTE } from "../model/time.ts";
import { openAccounts } from "../quota/account.ts";
import { hasOtherWork } from "../sources/requested.ts";
import { isPlain, type Order } from "../sources/source.ts";
import type { Context } from "./context.ts";
import { noteIdle } from "./idle.ts";
import { measureLoad } from "./load.ts";
import type { RunResult } from "./result.ts";

/** Shorter than the schedule's 15 minutes, so that the planner still gets a reading at each of those. */
const READING_LASTS = 10 * MINUTE;

/** Lets the ticks that follow end at once, if this one saw everything and had to skip. `due` is the next notification. */
export function noteLull(
  context: Context,
  { order, result, due }: { order: Order; result: RunResult; due?: number },
): void {
  const { home, stamp, clock } = context;
  const isQuiet = result.decision === "skip" && result.failures.length + result.warnings.length === 0;
  const until = isQuiet && isPlain(order) ? Math.min(lullUntil(context), due ?? Infinity) : 0;
  noteIdle(home, until > clock() ? { from: clock(), until, stamp, reason: result.reason } : undefined);
}

/** Until when the last readings say that a tick could only skip. Zero when the next one should look. */
function lullUntil(context: Context): number {
  const { config, store } = context;
  if (config.providers.length === 0 || hasOtherWork(context)) return 0;
  const load = measureLoad(store, config);
  const ends = openAccounts(context).flatMap((account) => {
    const { lanes, reading, nextBurnAt } = account.recall("surplus", load);
    if (lanes > 0 || !reading) return 0;
    return [
      reading.at + READING_LASTS,
      nextBurnAt ?? Infinity,
      ...reading.windows.map(({ resetsAt }) => resetsAt ?? Infinity),
    ];
  });
  return Math.min(...ends);
}
