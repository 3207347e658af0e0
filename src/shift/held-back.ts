import type { Config } from "../config/schema.ts";
import type { Allowance } from "../model/quota.ts";
import { TIER_TOKENS } from "../model/task.ts";
import { type Clock, MINUTE } from "../model/time.ts";
import type { PassedOver } from "../sources/source.ts";
import { mostFrequent } from "./result.ts";

/** With less than this to a reset, hardly a job starts. */
const LAST_MINUTES = 20 * MINUTE;
const ALLOWANCE = "the allowance";

/** How an order went. */
export interface Course {
  began: number;
  /** How many new jobs it started. */
  started: number;
  /** The last surplus that was on offer. */
  allowance?: Allowance;
  /** Whether the offer was withdrawn after that. */
  isClosed: boolean;
}

/** The limit that ended the order's work, or else the one that was named most. */
export function tightestLimit(
  notes: readonly PassedOver[],
  course: Course,
  { config, clock }: { config: Pick<Config, "tasks_per_run" | "max_parallel">; clock: Clock },
): string | undefined {
  const limits = notes.flatMap(({ limit }) => limit ?? []);
  if (course.started >= config.tasks_per_run && limits.includes("tasks_per_run")) return "tasks_per_run";
  const limit = course.isClosed ? ALLOWANCE : mostFrequent(limits.filter((name) => name !== "tasks_per_run"))[0]?.[0];
  return limit === ALLOWANCE && lackedLanes(course, config.max_parallel, clock()) ? "max_parallel" : limit;
}

/** Work went on in every lane until the time was up, and there was quota for more. */
function lackedLanes({ began, allowance }: Course, maxParallel: number, now: number): boolean {
  if (!allowance?.until || allowance.lanes < maxParallel) return false;
  const ranOutOfTime = allowance.until - began >= LAST_MINUTES && allowance.until - now < LAST_MINUTES;
  return ranOutOfTime && (allowance.tokens ?? Infinity) >= TIER_TOKENS.high.most;
}
