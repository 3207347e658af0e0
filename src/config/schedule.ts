import { CronExpressionParser } from "cron-parser";
import { describeError } from "../model/errors.ts";
import { MINUTE } from "../model/time.ts";

export function scheduleFault(cron: string): string | undefined {
  try {
    nextScheduled(cron, 0);
    return undefined;
  } catch (error) {
    return `expected a cron expression such as "* 22-23,0-6 * * *" (${describeError(error)})`;
  }
}

/** The first moment from `now` on that the schedule allows, in local time. */
function nextScheduled(cron: string, now: number): number {
  const fields = cron.trim().split(/\s+/);
  if (fields.length !== 5) throw new Error("it needs five fields");
  // The expression limits the hours. Ticks fall on minutes of their own, so its minute field only has to be valid.
  CronExpressionParser.parse(cron);
  const everyMinute = ["*", ...fields.slice(1)].join(" ");
  return Math.max(
    now,
    CronExpressionParser.parse(everyMinute, { currentDate: now - MINUTE })
      .next()
      .getTime(),
  );
}

/** Why the schedule allows no work now, and when it next does. Undefined when it does now. */
export function outsideSchedule(cron: string | undefined, now: number): { reason: string; until: number } | undefined {
  const until = cron ? nextScheduled(cron, now) : now;
  if (until === now) return undefined;
  return { reason: `outside the hours of the schedule "${cron}", until ${new Date(until).toLocaleString()}`, until };
}
