import { parseRepoName, sameRepo } from "../../config/repo-name.ts";
import { usageError } from "../../model/errors.ts";
import type { JobSummary } from "../../model/job.ts";
import { shortLine } from "../../report/text.ts";
import { taskOf } from "../../sources/issues/memory.ts";
import type { Store } from "../../store/store.ts";

export const ID_HELP = "a job's id, the start of one, or an issue's OWNER/NAME#N";
const MOST_NAMED = 5;

/** The job that a command line names. */
export function findJob({ jobs, database }: Store, typed: string): JobSummary {
  const [, repo, number] = /^(\S+?)(?:#|\/issues\/)(\d+)(?:[/#?]\S*)?$/.exec(typed.trim()) ?? [];
  if (repo) return findIssueJob(jobs, parseRepoName(repo, "/") ?? repo, Number(number));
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

/** An issue's latest job. */
function findIssueJob(jobs: Store["jobs"], repo: string, number: number): JobSummary {
  const job = jobs.list({ task: taskOf(number) }).find((one) => sameRepo(one.repo, repo));
  if (job) return job;
  const remedy = "One starts once the repo is watched and an allowed user has labelled the issue `agent`.";
  throw usageError(`${shortLine(repo, 60)}#${number} has no job`, remedy);
}
