import { isDeepStrictEqual } from "node:util";
import type { FinishedStep, JournalEntry } from "../../model/job.ts";
import { finishedSteps } from "../../pipeline/replay.ts";
import type { Store } from "../../store/store.ts";
import type { Checkpoint, Failure, PlanInput, Progress } from "./input.ts";
import type { Standing } from "./plans.ts";
import type { Start } from "./start.ts";
import type { Phase, Terms } from "./terms.ts";

function inputOf(journal: readonly JournalEntry[]): PlanInput {
  const first = journal[0]?.event;
  if (first?.type !== "job-started") throw new Error("The journal has no start for a plan's job");
  return first.spec.input as PlanInput;
}

function isNamed(name: string): (step: FinishedStep) => boolean {
  return ({ key }) => key.startsWith(`${name}#`);
}

/** What a job was handed, and what it added. */
export function progressOf(journal: readonly JournalEntry[]): Progress {
  const { progress } = inputOf(journal);
  const steps = finishedSteps(journal);
  const results = <Result>(name: string): Result[] => steps.filter(isNamed(name)).map(({ result }) => result as Result);
  const [start] = results<Partial<Start>>("start");
  if (!start?.checkpoint) return progress;

  const own = results<Checkpoint>("phase-done").filter(({ commits }) => commits);
  // Delivery squashes and rebases, after which the commits no longer follow the checkpoints.
  const squashed = steps.findIndex(isNamed("commit"));
  const head = steps.slice(0, squashed < 0 ? undefined : squashed).findLast((step) => step.position)?.position?.head;
  const origin = own.at(-1)?.commits.head ?? start.checkpoint;
  return {
    phases: results<{ phases?: Phase[] }>("phases")[0]?.phases ?? progress.phases,
    checkpoints: [...progress.checkpoints, ...own],
    unfinished: head && head !== origin ? { job: journal[0]?.job ?? "", origin, head } : undefined,
    failures: [...progress.failures, ...results<Failure>("failure").filter(({ fingerprint }) => fingerprint)],
    sensitive:
      progress.sensitive || steps.some(({ result }) => (result as { answer?: Progress } | null)?.answer?.sensitive),
  };
}

/** Where a plan's next job would start. */
export function currentProgress(store: Store, { plan, job }: Standing): Progress {
  if (!job) return noProgress(plan.terms);
  const journal = store.journal.of(job.id);
  const before = progressOf(journal);
  return plan.approval?.fresh
    ? { ...noProgress(plan.terms), failures: before.failures, sensitive: before.sensitive }
    : carriedOver(before, inputOf(journal).terms, plan.terms);
}

function noProgress({ phases }: Terms): Progress {
  return { phases, checkpoints: [], failures: [], sensitive: false };
}

/** What still holds of an earlier job's progress, now that the plan may have been edited. */
function carriedOver(before: Progress, earlier: Terms, terms: Terms): Progress {
  const keepsMadePhases = terms.phases.length === 0 && earlier.phases.length === 0 && earlier.what === terms.what;
  const phases = keepsMadePhases ? before.phases : terms.phases;
  const work = (phase?: Phase): unknown[] => [phase?.prompt, phase?.run, phase?.verify];
  const changed = before.checkpoints.findIndex(
    ({ phase }, index) => !isDeepStrictEqual(work(phase), work(phases[index])),
  );
  const checkpoints = changed < 0 ? before.checkpoints : before.checkpoints.slice(0, changed);
  // An agent can go on from its own half-done work. A command starts again from the checkpoint.
  const failed = before.phases[checkpoints.length];
  const goesOn = changed < 0 && (!failed || (failed.prompt && failed.prompt === phases[checkpoints.length]?.prompt));
  return { ...before, phases, checkpoints, unfinished: goesOn ? before.unfinished : undefined };
}
