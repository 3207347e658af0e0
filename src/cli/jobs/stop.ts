import { setTimeout as sleep } from "node:timers/promises";
import { findHome, type Home } from "../../config/home.ts";
import type { JobSummary } from "../../model/job.ts";
import { SECOND } from "../../model/time.ts";
import { stoppedByOwner } from "../../pipeline/runner.ts";
import { liveJob } from "../../report/status.ts";
import { STOP_PREFIX } from "../../shift/steering.ts";
import { heldSince } from "../../store/lock.ts";
import { openStore, type Store } from "../../store/store.ts";
import type { DefineCommand } from "../command.ts";
import { stoppable } from "../issues/stoppable.ts";
import { findJob, ID_HELP } from "./find-job.ts";
import { nameCells } from "./job-view.ts";

const POLL_MS = 100;
const PATIENCE = 30 * SECOND;

export const stopCommand: DefineCommand = (command, terminal) => {
  command.argument("[id]", `${ID_HELP} (default: every running job)`).action(async (typed: string | undefined) => {
    const home = findHome(terminal.env);
    const store = openStore(home, Date.now);
    const named = typed === undefined ? undefined : stoppable(store, findJob(store, typed));
    if (named?.state === "ended") return terminal.print(`${named.id} has already ended: ${named.outcome}.`);
    const jobs = named ? [named] : store.jobs.unfinished().filter(({ state }) => state === "running");
    if (jobs.length === 0) return terminal.print("No job is running.");

    for (const job of await Promise.all(jobs.map(({ id }) => stop(id, store, home)))) {
      const wasStopped = job.reason === stoppedByOwner().message;
      const end = job.state === "ended" ? `ended first: ${job.outcome}` : "is still running, but has been told to stop";
      if (job.state !== "ended") terminal.fail();
      terminal.print(`${nameCells(job).join("  ")}  ${wasStopped ? "stopped" : end}`);
    }
    if (!named) terminal.print("Other jobs may start. `nightshift pause` holds them.");
  });
};

/** A job that a shift is running is ended by that shift, and any other here. */
async function stop(id: string, store: Store, home: Home): Promise<JobSummary> {
  // It is set for a parked job too, which a shift may be taking up at this moment.
  store.state.set(STOP_PREFIX + id, true);
  for (let waited = 0; ; waited += POLL_MS) {
    const job = store.database.transaction(() => {
      const { state } = liveJob(store.jobs.get(id) as JobSummary, heldSince(home.lock));
      if (state !== "running" && state !== "ended")
        store.journal.append(id, { type: "job-ended", outcome: "blocked", reason: stoppedByOwner().message });
      return store.jobs.get(id) as JobSummary;
    });
    if (job.state === "ended" && heldSince(home.lock) === undefined) store.state.remove(STOP_PREFIX + id);
    if (job.state === "ended" || waited >= PATIENCE) return job;
    await sleep(POLL_MS);
  }
}
