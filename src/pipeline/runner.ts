import { existsSync, rmSync } from "node:fs";
import { settingsFor } from "../config/load.ts";
import { once } from "../model/async.ts";
import { describeError, NightshiftError, reachOf } from "../model/errors.ts";
import type { Ending, Job, JournalEvent } from "../model/job.ts";
import type { Repo } from "../model/repo.ts";
import { createGit } from "../workspace/git.ts";
import { findLocalRepo } from "../workspace/local-repo.ts";
import type { OpenWorkspace } from "../workspace/workspaces.ts";
import { finishedSteps, nextMove } from "./replay.ts";
import { Pause, type Recipe, type Services, type Step, type StepContext } from "./step.ts";

/** What the shift gives one job. */
export interface Lane {
  signal: AbortSignal;
  runAgent: StepContext["runAgent"];
  /** Called before each step. It may hold the job while more urgent work has its lane. */
  beforeStep(key: string): Promise<void>;
}

/** `fault` is set when an error ended or parked the job. */
export type JobResult = Ending & { fault?: unknown };

/** Runs a job from its last finished step until it ends or pauses. It never throws. */
export async function runJob(stored: Job, recipe: () => Recipe, services: Services, lane: Lane): Promise<JobResult> {
  const { store, outbound } = services;
  let job = stored;
  const log = services.log.child({ job: job.id });
  const journal = store.journal.of(job.id);
  const record = (event: JournalEvent): void => {
    journal.push(store.journal.append(job.id, outbound.redactData(event)));
  };
  let opened: OpenWorkspace | undefined;
  const workspace = once(async () => {
    opened = await services.workspaces.open(job, finishedSteps(journal).findLast((step) => step.position)?.position);
    return opened.workspace;
  });
  const settings = settingsFor(services.config, job.repo.name);

  async function performStep(key: string, step: Step): Promise<Pause | undefined> {
    record({ type: "step-started", key });
    log.info({ step: key }, "step started");
    const started = services.clock();
    const files: string[] = [];
    const evidenceFile = (name: string): string => {
      const file = store.evidence.pathFor(job.id, `${key}-${name}`);
      rmSync(file, { force: true });
      files.push(file);
      return file;
    };
    const { signal, runAgent } = lane;
    const result = await step.perform({ ...services, log, job, settings, signal, workspace, evidenceFile, runAgent });
    if (result instanceof Pause) return result;
    const evidence = await Promise.all(files.filter((file) => existsSync(file)).map(store.evidence.seal));
    const position = opened?.workspace.position();
    record({ type: "step-finished", key, result: result ?? null, ms: services.clock() - started, position, evidence });
    return undefined;
  }

  async function advance(): Promise<JobResult> {
    for (let isStale = journal.some(({ event }) => event.type === "step-started"); ; isStale = false) {
      const move = nextMove(recipe(), journal);
      if ("ending" in move) return move.ending;
      if (isStale) job = { ...job, repo: { ...job.repo, defaultBranch: await defaultBranchNow(job.repo, services) } };
      await lane.beforeStep(move.key);
      lane.signal.throwIfAborted();
      const pause = await performStep(move.key, move.step);
      lane.signal.throwIfAborted();
      if (pause) return pause.ending;
    }
  }

  const { fault, ...ending } = await advance().catch((error) =>
    endingFor(lane.signal.aborted ? lane.signal.reason : error),
  );
  const { outcome, reason = "", url } = ending;
  try {
    record(
      outcome === "parked" || outcome === "waiting"
        ? { type: "job-paused", outcome, reason, url }
        : { type: "job-ended", ...ending },
    );
    log[outcome === "error" ? "error" : "info"]({ ...ending }, "job stopped");
    await opened?.release();
  } catch (error) {
    // The journal still shows the last finished step, from which the next run goes on.
    if (store.jobs.get(job.id)?.state === "running")
      return { outcome: "parked", reason: describeError(error), fault: error };
  }
  return { ...ending, reason: ending.reason && outbound.redact(ending.reason), fault };
}

/** It may have been renamed while the job was parked. A local one is kept while it exists, whatever is checked out. */
async function defaultBranchNow(repo: Repo, { hostedForge, env }: Services): Promise<string> {
  if (!repo.local) return (await (await hostedForge()).getRepo(repo.name)).defaultBranch;
  return (await findLocalRepo(repo.name, createGit(env), repo.defaultBranch)).defaultBranch;
}

/** The abort reason with which the owner ends a job for good. */
export function stoppedByOwner(): NightshiftError {
  return new NightshiftError({ code: "stopped", reach: "job", cause: "The owner stopped it", remedy: "" });
}

function endingFor(error: unknown): JobResult {
  const reason = describeError(error);
  if (error instanceof NightshiftError && error.code === "stopped") return { outcome: "blocked", reason };
  // What only the user can mend keeps the work too, so that it goes on once they have.
  return { outcome: reachOf(error) === "job" ? "error" : "parked", reason, fault: error };
}
