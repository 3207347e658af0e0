import type { JobSummary, JournalEntry, Outcome } from "../model/job.ts";
import type { Database } from "./database.ts";

export interface JobFilter {
  source?: string;
  repo?: string;
  task?: string;
  outcome?: Outcome;
  /** Only jobs with an event at or after this time. */
  since?: number;
  limit?: number;
}

/** One row a job, derived from the journal so that listing needs no replay. */
export interface Jobs {
  get(id: string): JobSummary | undefined;
  /** Latest event first. */
  list(filter: JobFilter): JobSummary[];
  /** When a job on this repo last did anything. Zero for never. */
  lastServed(repo: string): number;
  /** Running, parked and waiting jobs, oldest first. */
  unfinished(): JobSummary[];
}

export function createJobs(database: Database): Jobs {
  const select = (rest: string, parameters?: Record<string, string | number>): JobSummary[] =>
    database
      .all<{ summary: string }>(`SELECT summary FROM jobs ${rest}`, parameters)
      .map((row) => JSON.parse(row.summary));
  return {
    get: (id) => select("WHERE id = :id", { id })[0],
    list({ since = 0, limit = -1, source, repo, task, outcome }) {
      const given = Object.entries({ source, repo, task, outcome }).filter(
        (entry): entry is [string, string] => entry[1] !== undefined,
      );
      const conditions = given.map(([column]) => ` AND ${column} = :${column}`).join("");
      const parameters = { ...Object.fromEntries(given), since, limit };
      return select(
        `WHERE updated_at >= :since${conditions} ORDER BY updated_at DESC, rowid DESC LIMIT :limit`,
        parameters,
      );
    },
    lastServed: (repo) =>
      database.all<{ at: number | null }>("SELECT max(updated_at) AS at FROM jobs WHERE repo = :repo", { repo })[0]
        ?.at ?? 0,
    unfinished: () =>
      select("INDEXED BY jobs_unfinished WHERE state <> 'ended'").sort((a, b) => a.startedAt - b.startedAt),
  };
}

export function saveSummary(database: Database, summary: JobSummary): void {
  const { id, source, repo, task, state, outcome = null, updatedAt } = summary;
  database.run(
    "INSERT OR REPLACE INTO jobs VALUES (:id, :source, :repo, :task, :state, :outcome, :updatedAt, :summary)",
    {
      ...{ id, source, repo, task, state, outcome, updatedAt },
      summary: JSON.stringify(summary),
    },
  );
}

/** A job's row after one more event. Undefined for a record that is no job's. */
export function summarise(before: JobSummary | undefined, { job, at, event }: JournalEntry): JobSummary | undefined {
  if (event.type === "job-started") {
    const { source, repo, task } = event.spec;
    return { id: job, source, repo: repo.name, task, state: "running", tokens: 0, ms: 0, startedAt: at, updatedAt: at };
  }
  if (!before) return undefined;
  const touched = { ...before, updatedAt: at };
  switch (event.type) {
    case "step-started":
      return { ...touched, state: "running", step: event.key, outcome: undefined, reason: undefined };
    case "step-finished":
      return { ...touched, ms: before.ms + event.ms };
    case "spent":
      return { ...touched, tokens: before.tokens + event.tokens };
    case "job-paused":
      return { ...touched, state: event.outcome, outcome: event.outcome, reason: event.reason, url: event.url };
    case "job-ended":
      return {
        ...touched,
        state: "ended",
        outcome: event.outcome,
        reason: event.reason,
        url: event.url,
        branch: event.branch,
      };
    default:
      return before;
  }
}
