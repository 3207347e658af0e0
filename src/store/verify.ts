import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Evidence, JobSummary, JournalEntry } from "../model/job.ts";
import { summarise } from "./jobs.ts";
import { chainHash, type JournalRow, lastSequence, toEntry } from "./journal.ts";
import type { Store } from "./store.ts";

export interface Verification {
  entries: number;
  files: number;
  /** Empty when nothing was changed. */
  faults: string[];
}

/** Checks the hash chain, the job rows that derive from it, and the evidence that it vouches for. */
export async function verifyStore(store: Store): Promise<Verification> {
  // One transaction, so that a running shift cannot make the three disagree.
  const { entries, evidence, faults } = store.database.transaction(() => walkJournal(store));
  const damage = await findDamage(store, evidence);
  return { entries, files: evidence.length, faults: [...faults, ...damage.values()] };
}

/**
 * Checks some jobs' own entries and evidence, and that no entry has been taken out since they began. Unlike
 * `verifyStore`, it does not slow down as the history grows. `damaged` lists evidence files.
 */
export async function checkRecord(
  store: Store,
  jobs: readonly string[],
): Promise<{ faults: string[]; damaged: string[] }> {
  const { database } = store;
  const faults: string[] = [];
  const evidence = new Map<string, Evidence[]>();
  database.transaction(() => {
    const rows = database.all<JournalRow & { previous: string | null; next: string | null }>(
      `SELECT own.*, (SELECT hash FROM journal WHERE seq = own.seq - 1) AS previous,
        (SELECT json_object('seq', seq, 'at', at, 'job', job, 'event', event, 'hash', hash)
          FROM journal WHERE seq = own.seq + 1) AS next
      FROM journal AS own WHERE job IN (SELECT value FROM json_each(:jobs)) ORDER BY seq`,
      { jobs: JSON.stringify(jobs) },
    );
    for (const row of rows) {
      // A row that was given a fitting hash no longer fits the row after it.
      const next: JournalRow | null = JSON.parse(row.next ?? "null");
      const isLinked = !next || jobs.includes(next.job) || next.hash === chainHash(row.hash, next);
      if (row.hash === chainHash(row.previous ?? "", row) && isLinked) collectEvidence(evidence, toEntry(row));
      else faults.push(changed(row));
    }
    const first = rows[0]?.seq ?? lastSequence(database) + 1;
    const [left] = database.all<{ rows: number }>("SELECT count(*) AS rows FROM journal WHERE seq >= :first", {
      first,
    });
    if (first + (left?.rows ?? 0) <= lastSequence(database)) faults.push(`journal entries after ${first} are missing`);
  });
  const damage = await findDamage(store, [...evidence.values()].flat());
  return { faults: [...faults, ...damage.values()], damaged: [...damage.keys()] };
}

/** The fault of each file that is not as the journal says. */
async function findDamage(store: Store, evidence: readonly Evidence[]): Promise<Map<string, string>> {
  const damage = new Map<string, string>();
  for (const { file, sha256 } of evidence) {
    const found = await store.evidence.seal(join(store.evidence.dir, file)).catch(() => undefined);
    if (found?.sha256 !== sha256) damage.set(file, `evidence ${file} ${found ? "was changed" : "is missing"}`);
  }
  return damage;
}

function collectEvidence(byJob: Map<string, Evidence[]>, { job, event }: JournalEntry): void {
  if (event.type === "evidence-cleared") byJob.delete(job);
  if ("evidence" in event) byJob.set(job, [...(byJob.get(job) ?? []), ...(event.evidence ?? [])]);
}

function changed({ seq, job }: JournalRow): string {
  return `journal entry ${seq} (job ${job}) was changed`;
}

function walkJournal({ database, jobs }: Store): { entries: number; evidence: Evidence[]; faults: string[] } {
  const faults: string[] = [];
  const evidence = new Map<string, Evidence[]>();
  const summaries = new Map<string, JobSummary>();
  let previous = { seq: 0, hash: "" };
  for (const row of database.each<JournalRow>("SELECT * FROM journal ORDER BY seq")) {
    const fault =
      (row.seq !== previous.seq + 1 && `journal entry ${previous.seq + 1} is missing`) ||
      (row.hash !== chainHash(previous.hash, row) && changed(row));
    previous = row;
    if (fault) {
      faults.push(fault);
      continue;
    }
    const entry = toEntry(row);
    const summary = summarise(summaries.get(row.job), entry);
    if (summary) summaries.set(row.job, summary);
    collectEvidence(evidence, entry);
  }
  if (lastSequence(database) !== previous.seq) faults.push(`journal entries after ${previous.seq} are missing`);

  if (faults.length === 0) {
    for (const stored of jobs.list({})) {
      const derived = JSON.parse(JSON.stringify(summaries.get(stored.id) ?? null));
      if (!isDeepStrictEqual(stored, derived)) faults.push(`job ${stored.id} differs from its journal`);
      summaries.delete(stored.id);
    }
    faults.push(...[...summaries.keys()].map((id) => `job ${id} is in the journal but not in the history`));
  }
  return { entries: previous.seq, evidence: [...evidence.values()].flat(), faults };
}
