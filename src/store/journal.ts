import { createHash } from "node:crypto";
import type { JournalEntry, JournalEvent } from "../model/job.ts";
import type { Clock } from "../model/time.ts";
import type { Database } from "./database.ts";
import { type Jobs, saveSummary, summarise } from "./jobs.ts";

/** The append-only, hash-chained record of everything that a job did. */
export interface Journal {
  /** Also brings the job's row up to date, in the same transaction. */
  append(job: string, event: JournalEvent): JournalEntry;
  first(job: string): JournalEntry | undefined;
  /** Oldest first. */
  of(job: string): JournalEntry[];
}

export interface JournalRow {
  seq: number;
  at: number;
  job: string;
  event: string;
  hash: string;
}

export function chainHash(previous: string, { seq, at, job, event }: Omit<JournalRow, "hash">): string {
  return createHash("sha256")
    .update(JSON.stringify([previous, seq, at, job, event]))
    .digest("hex");
}

/** SQLite keeps this number when rows are deleted, so a cut-off end shows. */
export function lastSequence(database: Database): number {
  return database.all<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'journal'")[0]?.seq ?? 0;
}

export function toEntry({ seq, at, job, event }: Omit<JournalRow, "hash">): JournalEntry {
  return { seq, at, job, event: JSON.parse(event) };
}

export function createJournal(database: Database, jobs: Jobs, clock: Clock): Journal {
  return {
    append: (job, event) =>
      database.transaction(() => {
        const [last] = database.all<{ hash: string }>("SELECT hash FROM journal ORDER BY seq DESC LIMIT 1");
        const row = { seq: lastSequence(database) + 1, at: clock(), job, event: JSON.stringify(event) };
        database.run("INSERT INTO journal VALUES (:seq, :at, :job, :event, :hash)", {
          ...row,
          hash: chainHash(last?.hash ?? "", row),
        });
        const entry = toEntry(row);
        const summary = summarise(jobs.get(job), entry);
        if (summary) saveSummary(database, summary);
        return entry;
      }),
    first: (job) =>
      database.all<JournalRow>("SELECT * FROM journal WHERE job = :job ORDER BY seq LIMIT 1", { job }).map(toEntry)[0],
    of: (job) => database.all<JournalRow>("SELECT * FROM journal WHERE job = :job ORDER BY seq", { job }).map(toEntry),
  };
}
