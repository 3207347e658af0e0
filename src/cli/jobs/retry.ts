import { usageError } from "../../model/errors.ts";
import type { JobSummary } from "../../model/job.ts";
import { nextMove } from "../../pipeline/replay.ts";
import { toneOf } from "../../report/outcomes.ts";
import { liveJob } from "../../report/status.ts";
import { shortLine } from "../../report/text.ts";
import { type Context, openContext } from "../../shift/context.ts";
import { loadJob } from "../../shift/resume.ts";
import { STOP_PREFIX } from "../../shift/steering.ts";
import { SOURCES } from "../../sources/index.ts";
import type { Order } from "../../sources/source.ts";
import { heldSince } from "../../store/lock.ts";
import type { DefineCommand } from "../command.ts";
import { tickUntilSignalled } from "../run.ts";
import { describeRun } from "../run-view.ts";
import { findJob, ID_HELP } from "./find-job.ts";

export const retryCommand: DefineCommand = (command, terminal) => {
  command
    .argument("<id>", ID_HELP)
    .option("--json", "print JSON")
    .action(async (typed: string, options: { json?: boolean }) => {
      const context = openContext(terminal.env);
      const order = context.store.database.transaction(() => prepare(findJob(context.store, typed), context));
      const result = await tickUntilSignalled(context, order, terminal);
      if (options.json) terminal.printJson(result);
      else terminal.print(describeRun(result, { dryRun: false, verbose: false }));
    });
};

/** A job that was cut short goes on with its work. One that reached a verdict is asked of its source anew. */
function prepare(job: JobSummary, { store, home }: Context): Order {
  const { id, repo, task, source } = job;
  const { state } = liveJob(job, heldSince(home.lock));
  if (state === "running") throw usageError(`${id} is running`, `Follow it with \`nightshift logs ${id} -f\`.`);
  if (state === "waiting") throw usageError(`${id} is waiting for you: ${shortLine(job.reason ?? "", 300)}`, "");
  if (toneOf(job) === "made") throw usageError(`${id} did its work (${job.outcome})`, `See \`nightshift show ${id}\`.`);

  const order = { now: true, dryRun: false, sources: [source] };
  if (state === "ended") {
    const journal = store.journal.of(id);
    const recipe = SOURCES.find(({ name }) => name === source)?.recipe(loadJob(store, id));
    const isKept = !journal.some(({ event }) => event.type === "evidence-cleared");
    if (!(isKept && recipe && "step" in nextMove(recipe, journal))) return { ...order, repo, task };
    store.journal.append(id, { type: "job-paused", outcome: "parked", reason: "The owner asked for another try." });
  }
  store.state.remove(STOP_PREFIX + id);
  return { ...order, job: id };
}
