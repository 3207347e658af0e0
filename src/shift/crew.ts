import { randomBytes } from "node:crypto";
import type { Job } from "../model/job.ts";
import type { Claim } from "../model/quota.ts";
import { type JobResult, runJob } from "../pipeline/runner.ts";
import type { Services } from "../pipeline/step.ts";
import type { Source, Work } from "../sources/source.ts";
import { stayAwake } from "./awake.ts";
import type { Gate } from "./gate.ts";
import { createLanes } from "./lanes.ts";
import { loadJob } from "./resume.ts";
import { runAgent } from "./spending.ts";

/** The jobs that are running in a shift. */
export interface Crew {
  /** How many running jobs are at least this urgent. */
  rivals(claim: Claim): number;
  start(work: Work, source: Source, claim: Claim): { job: Job; result: Promise<JobResult> };
  running: ReadonlyMap<string, { claim: Claim; stop: AbortController }>;
}

/** `onStep` is called whenever a job is between steps. */
export function createCrew(services: Services, gate: Gate, shift: { signal: AbortSignal; onStep(): void }): Crew {
  const { store, config } = services;
  const lanes = createLanes(config.max_parallel);
  const running = new Map<string, { claim: Claim; stop: AbortController }>();
  return {
    running,
    rivals: lanes.rivals,
    start(work, source, claim) {
      const id = "resume" in work ? work.resume : newJobId();
      if ("spec" in work)
        store.journal.append(id, { type: "job-started", spec: services.outbound.redactData(work.spec) });
      const job = loadJob(store, id);
      services.log.info({ job: id, repo: job.repo.name, task: job.task, reason: work.reason }, "job started");
      const stop = new AbortController();
      const signal = AbortSignal.any([shift.signal, stop.signal]);
      const seat = lanes.seat(claim);
      running.set(id, { claim, stop });
      const allowSleep = stayAwake(services.env);
      const result = runJob(job, () => source.recipe(job), services, {
        signal,
        runAgent: (order) => runAgent(order, { job, claim, signal, services, gate }),
        beforeStep() {
          shift.onStep();
          return seat.ready();
        },
      }).finally(() => {
        running.delete(id);
        seat.leave();
        allowSleep();
      });
      return { job, result };
    },
  };
}

/** It starts with a letter, so that nothing takes it for a number. */
export function newJobId(): string {
  return `j${randomBytes(5).toString("hex").slice(0, 9)}`;
}
