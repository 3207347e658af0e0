import { createHash } from "node:crypto";
import type { Task } from "../../../config/task-schema.ts";
import type { JobSummary } from "../../../model/job.ts";
import { COST_TIERS } from "../../../model/task.ts";
import { DAY } from "../../../model/time.ts";
import type { Ledger, Trace } from "../attention/trace.ts";

/** Words in the ids of tasks for docs, CI, clean-up and tests, whose pull requests merge best. */
const MERGES_BEST = /(^|-)(docs?|readme|ci|dead|cleanup|quality|tests?|verify)(-|$)/;
const PRIOR = { mergesBest: 0.65, change: 0.52, analysis: 0.5, cleanLint: 0.45 };
/** How many verdicts a prior is worth. */
const PRIOR_WEIGHT = 1.5;
const HALF_LIFE = 120 * DAY;
const UNANSWERED_AFTER = 14 * DAY;

/** A task that is less likely than this to be wanted rests, even if a slot stays empty. */
export const LEAST_APPEAL = 0.38;
/** The share of turns that go to a task drawn at random, since tastes change and a few verdicts can mislead. */
const EXPLORATION = 0.05;

/** The weight of a task's verdicts, and how much of that is in its favour. */
export type Tally = Record<"here" | "elsewhere", { good: number; all: number }>;

export function byCost(a: Task, b: Task): number {
  return COST_TIERS.indexOf(a.cost_tier) - COST_TIERS.indexOf(b.cost_tier);
}

/** The verdicts on each task in one repo, and in the others. They fade with age. */
export function tallyVerdicts(own: Ledger, all: readonly Ledger[], now: number): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const ledger of all) {
    for (const trace of ledger.traces) {
      const age = Math.max(0, Math.floor((now - (trace.endedAt ?? trace.createdAt)) / DAY) * DAY);
      const verdict = verdictOn(trace, age) * 0.5 ** (age / HALF_LIFE);
      if (verdict === 0) continue;
      const tally = tallies.get(trace.task) ?? { here: { good: 0, all: 0 }, elsewhere: { good: 0, all: 0 } };
      const side = ledger === own ? tally.here : tally.elsewhere;
      side.good += Math.max(0, verdict);
      side.all += Math.abs(verdict);
      tallies.set(trace.task, tally);
    }
  }
  return tallies;
}

/** From 1 to -1. An issue may have been closed because it was dealt with, and silence may only mean a busy owner. */
function verdictOn({ kind, state, ticked, answeredAt }: Trace, age: number): number {
  if (kind === "report") return 0;
  if (state === "merged" || ticked > 0) return 1;
  if (state === "closed") return kind === "pr" ? -1 : -0.5;
  if (state === "retired") return -0.5;
  return answeredAt === 0 && age >= UNANSWERED_AFTER ? -0.25 : 0;
}

/**
 * The chance that the task's next offer is wanted. Other repos' verdicts only set the prior for this one, so that a
 * few of its own outweigh any number of theirs. `runs` are the task's jobs here, latest first.
 */
export function appealOf(task: Task, runs: readonly JobSummary[], tally: Tally | undefined): number {
  return (tally ? [tally.elsewhere, tally.here] : []).reduce(
    (prior, { good, all }) => (PRIOR_WEIGHT * prior + good) / (PRIOR_WEIGHT + all),
    priorOf(task, runs),
  );
}

function priorOf(task: Task, [last]: readonly JobSummary[]): number {
  if (task.output_mode === "issue") return PRIOR.analysis;
  // A repo counts as clean until its linter has given us something to offer.
  if (task.probe?.kind === "linter") return last?.branch ? PRIOR.mergesBest : PRIOR.cleanLint;
  return MERGES_BEST.test(task.id) ? PRIOR.mergesBest : PRIOR.change;
}

export interface Contender {
  task: Task;
  appeal: number;
  runs: readonly JobSummary[];
}

/** Best first. `findingsFirst` gives analysis the turn that changes, being better liked, would never leave it. */
export function rank(contenders: readonly Contender[], findingsFirst: boolean): Contender[] {
  const worth = ({ task, appeal, runs }: Contender): number => {
    const fruitless = runs.filter(({ url, outcome }) => !url && outcome !== "error").length;
    return appeal / (1 + fruitless / 4) + (findingsFirst && task.output_mode === "issue" ? 1 : 0);
  };
  const lastRun = ({ runs }: Contender): number => runs[0]?.updatedAt ?? 0;
  const conditions = ({ task }: Contender): number => Object.keys(task.applies).length;
  return contenders.toSorted(
    (a, b) => worth(b) - worth(a) || lastRun(a) - lastRun(b) || byCost(a.task, b.task) || conditions(a) - conditions(b),
  );
}

/** The order for a turn that explores, or nothing for any other. The same seed always gives the same answer. */
export function explore(contenders: readonly Contender[], seed: string): Contender[] | undefined {
  const draw = (salt: string): number =>
    createHash("sha256").update(`${seed} ${salt}`).digest().readUInt32BE() / 2 ** 32;
  if (draw("") >= EXPLORATION) return undefined;
  const drawn = contenders.map((contender) => ({ contender, place: draw(contender.task.id) }));
  return drawn.sort((a, b) => a.place - b.place).map(({ contender }) => contender);
}
