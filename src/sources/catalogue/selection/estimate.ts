import type { Task } from "../../../config/task-schema.ts";
import type { JobSummary } from "../../../model/job.ts";
import type { Allowance } from "../../../model/quota.ts";
import { TIER_TOKENS } from "../../../model/task.ts";
import { formatDuration, MINUTE } from "../../../model/time.ts";
import { formatTokens } from "../../../model/words.ts";

export const ESTIMATE_SAMPLE = 20;
const LEAST_SAMPLE = 3;
const SHORT_TIME = 20 * MINUTE;
/** Quota is plentiful when it would pay for the work this many times over. */
const PLENTY = 2;

export interface Estimate {
  tokens: number;
  /** Null until the task has been timed. */
  ms: number | null;
}

/** What four in five of the task's recent jobs stayed within, failures included. */
export function estimate(task: Task, recent: readonly Pick<JobSummary, "state" | "tokens" | "ms">[]): Estimate {
  if (task.builtin) return { tokens: 0, ms: null };
  const sample = recent.filter(({ state, tokens }) => state === "ended" && tokens > 0);
  if (sample.length < LEAST_SAMPLE)
    return { tokens: Math.max(TIER_TOKENS[task.cost_tier].most, ...sample.map(({ tokens }) => tokens)), ms: null };
  const high = (values: number[]): number => values.sort((a, b) => a - b)[Math.ceil(0.8 * values.length) - 1] ?? 0;
  return { tokens: high(sample.map(({ tokens }) => tokens)), ms: high(sample.map(({ ms }) => ms)) };
}

/** Why the task does not fit what is left, or nothing. `started` counts the jobs that this order has already begun. */
export function overruns(
  task: Task,
  cost: Estimate,
  allowance: Allowance,
  at: { now: number; started: number },
): string | undefined {
  if (allowance.tokens !== null && cost.tokens > allowance.tokens) {
    return `it may take ${formatTokens(cost.tokens)} tokens, and ${formatTokens(Math.max(0, allowance.tokens))} are left`;
  }
  const left = allowance.until === null ? Infinity : allowance.until - at.now;
  if (cost.ms !== null)
    return cost.ms > left
      ? `it takes about ${formatDuration(cost.ms)}, and ${formatDuration(left)} are left`
      : undefined;
  const isTooMuch = left < SHORT_TIME && (task.cost_tier !== "low" || at.started > 0);
  return isTooMuch ? `only ${formatDuration(left)} are left, which is time for one low-cost task` : undefined;
}

/**
 * How many candidates a job may try, up to `most`. Only quota that would otherwise be lost pays for more than one.
 * `promised` is what the other planned jobs will take.
 */
export function candidatesFor(
  cost: Estimate,
  { tokens, until, expiresAt }: Allowance & { expiresAt: number | null },
  at: { now: number; promised: number; most: number },
): number {
  if (expiresAt === null || tokens === null || cost.tokens === 0) return 1;
  const byQuota = (tokens / PLENTY - at.promised) / cost.tokens;
  const byTime = until === null ? Infinity : (until - at.now) / (cost.ms ?? SHORT_TIME);
  return Math.max(1, Math.floor(Math.min(at.most, byQuota, byTime)));
}
