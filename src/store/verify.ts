import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Evidence, JobSummary } from "../model/job.ts";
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
  for (const { file, sha256 } of evidence) {
    const found = await store.evidence.seal(join(store.evidence.dir, file)).catch(() => undefined);
    if (found?.sha256 !== sha256) faults.push(`evidence ${file} ${found ? "was changed" : "is missing"}`);
  }
  return { entries, files: evidence.length, faults };
}

function walkJournal({ database, jobs }: Store): { entries: number; evidence: Evidence[]; faults: string[] } {
  const faults: string[] = [];
  const evidence = new Map<string, Evidence[]>();
  const summaries = new Map<string, JobSummary>();
  let previous = { seq: 0, hash: "" };
  for (const row of database.each<JournalRow>("SELECT * FROM journal ORDER BY seq")) {
    const fault =
      (row.seq !== previous.seq + 1 && `journal entry ${previous.seq + 1} is missing`) ||
      (row.hash !== chainHash(previous.hash, row) && `journal entry ${row.seq} (job ${row.job}) was changed`);
    previous = row;
    if (fault) {
      faults.push(fault);
      continue;
    }
    const entry = toEntry(row);
    const summary = summarise(summaries.get(row.job), entry);
    if (summary) summaries.set(row.job, summary);
    if (entry.event.type === "evidence-cleared") evidence.delete(row.job);
    if ("evidence" in entry.event)
      evidence.set(row.job, [...(evidence.get(row.job) ?? []), ...(entry.event.evidence ?? [])]);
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
