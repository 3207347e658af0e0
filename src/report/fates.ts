import type { JobSummary } from "../model/job.ts";
import type { State } from "../store/state.ts";

/** Followed by a repo's name. */
export const LEDGER_PREFIX = "ledger:";

/** What was last seen of one pull request, branch, issue or report. */
export interface Fate {
  repo: string;
  task: string;
  kind: "pr" | "issue" | "report";
  url: string;
  title: string;
  state: "open" | "merged" | "closed" | "retired";
  createdAt: number;
  seenAt: number;
}

interface StoredLedger {
  repo: { name: string };
  readAt: number;
  traces: Omit<Fate, "repo" | "seenAt">[];
}

/** By URL, from the ledgers that shifts keep. It asks no forge. */
export function readFates(state: State): Map<string, Fate> {
  const fates = state
    .list<StoredLedger>(LEDGER_PREFIX)
    .flatMap(({ value }) => value.traces.map((trace) => ({ ...trace, repo: value.repo.name, seenAt: value.readAt })));
  return new Map(fates.map((fate) => [fate.url, fate]));
}

export function offersChange({ outcome }: JobSummary): boolean {
  return outcome === "pr" || outcome === "branch";
}
