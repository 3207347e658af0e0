import { sameRepo } from "../config/repo-name.ts";
import type { Job } from "../model/job.ts";
import { nextMove } from "../pipeline/replay.ts";
import type { Demand, Source, Supply } from "../sources/source.ts";
import type { Store } from "../store/store.ts";

export function loadJob(store: Store, id: string): Job {
  const first = store.journal.first(id)?.event;
  if (first?.type !== "job-started") throw new Error(`The journal has no start for job ${id}`);
  return { ...first.spec, id };
}

/** A source's parked and interrupted jobs, which go before its new ones. */
export function unfinishedWork(source: Source, demand: Demand, isRunning: (id: string) => boolean): Supply {
  const { store, order, config } = demand;
  const left = store.jobs
    .unfinished()
    .filter((job) => job.source === source.name && job.state !== "waiting" && !isRunning(job.id))
    .filter(({ id }) => !order.job || order.job === id)
    .filter(
      ({ repo, task }) =>
        (!order.repo || sameRepo(order.repo, repo)) && (!order.task || order.task.toLowerCase() === task),
    );

  return {
    async next() {
      for (const summary of [...left]) {
        const { id, repo, task } = summary;
        const job = loadJob(store, id);
        const disowned = source.disowns?.(job, config);
        const move = nextMove(source.recipe(job), store.journal.of(id));
        const admission = !disowned && "step" in move && move.step.spends ? await demand.admit() : undefined;
        if (admission && !admission.open) {
          demand.passOver({ repo, task, reason: `job ${id} waits to go on: ${admission.reason}` });
          continue;
        }
        left.splice(left.indexOf(summary), 1);
        if (isRunning(id) || store.jobs.get(id)?.state === "ended") continue;
        if (!disowned) return { resume: id, reason: `goes on from ${"key" in move ? move.key : "its last step"}` };
        if (!order.dryRun) store.journal.append(id, { type: "job-ended", outcome: "blocked", reason: disowned });
      }
      return undefined;
    },
  };
}
