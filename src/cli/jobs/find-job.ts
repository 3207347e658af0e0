import { usageError } from "../../model/errors.ts";
import type { JobSummary } from "../../model/job.ts";
import { shortLine } from "../../report/text.ts";
import type { Store } from "../../store/store.ts";

export const ID_HELP = "a job's id, or the start of one";
const MOST_NAMED = 5;

/** The job that a command line names. */
export function findJob({ jobs, database }: Store, typed: string): JobSummary {
  // Ids are printed in brackets, and get copied with them.
  const start = typed.trim().replace(/^\[|\]$/g, "");
  const ids = database
    .all<{ id: string }>(
      `SELECT id FROM jobs WHERE id >= :start AND id < :start || char(0x10ffff) ORDER BY id LIMIT ${MOST_NAMED + 1}`,
      { start: start.toLowerCase() },
    )
    .map(({ id }) => id);
  const job = jobs.get(start) ?? (start && ids.length === 1 ? jobs.get(ids[0] ?? "") : undefined);
  if (job) return job;
  if (!start || ids.length === 0)
    throw usageError(`There is no job "${shortLine(typed, 60)}"`, "`nightshift history` lists them.");
  const named = [...ids.slice(0, MOST_NAMED), ...(ids.length > MOST_NAMED ? ["..."] : [])];
  throw usageError(`Several jobs start with "${start}": ${named.join(", ")}`, "Type more of the id.");
}
