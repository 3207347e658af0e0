import type { Config } from "../../config/schema.ts";
import type { JournalEntry } from "../../model/job.ts";
import { formatDuration, MINUTE } from "../../model/time.ts";
import { formatTokens } from "../../model/words.ts";
import { Pause } from "../../pipeline/step.ts";
import type { Store } from "../../store/store.ts";
import { SOURCE } from "./plans.ts";
import type { Phase, Terms } from "./terms.ts";

/** What is left of one budget. */
export interface Budget {
  tokens: number;
  ms: number;
  /** Why it allows no more work. Work that needs no model is held back by time alone. */
  spent(needsTokens: boolean): string | undefined;
}

function budget(name: string, limit: { tokens: number; minutes: number }, entries: readonly JournalEntry[]): Budget {
  let { tokens } = limit;
  let ms = limit.minutes * MINUTE;
  for (const { event } of entries) {
    if (event.type === "spent") tokens -= event.tokens;
    if (event.type === "step-finished") ms -= event.ms;
  }
  const spent = (needsTokens: boolean): string | undefined => {
    if (ms <= 0) return `The ${name}'s budget of ${formatDuration(limit.minutes * MINUTE)} is used up`;
    if (!needsTokens || tokens > 0) return undefined;
    return `The ${name}'s budget of ${formatTokens(limit.tokens)} tokens is used up`;
  };
  return { tokens, ms, spent };
}

export function planTokens(terms: Terms, { plans, limits }: Config): number {
  return terms.tokens ?? limits.job_tokens ?? plans.plan_tokens;
}

/** The plan's budget, and that of the phase which is under way. */
export function jobBudgets(terms: Terms, journal: readonly JournalEntry[], config: Config): Budget[] {
  const { plans } = config;
  const entries = journal.filter((entry) => !isEstimate(entry));
  const whole = budget(
    "plan",
    { tokens: planTokens(terms, config), minutes: terms.minutes ?? plans.plan_minutes },
    entries,
  );
  const at = entries.findLastIndex(({ event }) => event.type === "step-finished" && event.key.startsWith("phase-"));
  const mark = entries[at]?.event;
  if (mark?.type !== "step-finished" || !mark.key.startsWith("phase-started#")) return [whole];
  const { tokens = plans.phase_tokens, minutes = plans.phase_minutes } = mark.result as Phase;
  return [whole, budget("phase", { tokens, minutes }, entries.slice(at))];
}

/** What all plans and audits together may still use. A night runs from one local noon to the next. */
export function nightBudget({ store, config }: { store: Store; config: Config }, now: number, asker?: string): Budget {
  const noon = new Date(now);
  if (noon.setHours(12, 0, 0, 0) > now) noon.setDate(noon.getDate() - 1);
  const entries = store.jobs
    .list({ since: noon.getTime() })
    .filter(({ source, task }) => source === "audit" || (source === SOURCE && task.startsWith("plan-")))
    .flatMap(({ id }) => store.journal.of(id))
    .filter((entry) => entry.at >= noon.getTime() && !(entry.job === asker && isEstimate(entry)));
  return budget("night", { tokens: config.plans.night_tokens, minutes: config.plans.night_minutes }, entries);
}

export function untilNextNight(night: Budget, needsTokens: boolean): Pause | undefined {
  const spent = night.spent(needsTokens);
  return spent ? new Pause("waiting", `${spent}, so it goes on next night.`) : undefined;
}

/** An estimate pays for a whole job in advance, so it must not stop that job. */
function isEstimate({ event }: JournalEntry): boolean {
  return event.type === "spent" && event.estimated;
}
