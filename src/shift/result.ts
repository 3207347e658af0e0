import type { Ending } from "../model/job.ts";
import type { PassedOver } from "../sources/source.ts";

export interface JobReport extends Ending {
  id: string;
  repo: string;
  task: string;
  category?: string;
  output_mode?: string;
}

/** What came of one order. */
export interface RunResult {
  decision: "run" | "skip";
  reason: string;
  jobs: JobReport[];
  /** What did not start, and why. */
  passedOver: PassedOver[];
  /** The setting that most held work back while quota was on offer. */
  heldBackBy?: string;
  /** Failures that other work survived. */
  warnings: string[];
  /** Failures that only the user can mend, or that ended the shift. */
  failures: string[];
}

export function skipped(reason: string): RunResult {
  return { decision: "skip", reason, jobs: [], passedOver: [], warnings: [], failures: [] };
}

/** One sentence on why nothing started, from what was passed over. */
export function explainIdleness(notes: readonly PassedOver[]): string {
  const [only] = notes;
  if (!only) return "There is nothing to do.";
  if (notes.length === 1 && !only.repo) return only.reason;
  // What a limit holds back says more than what was never in the running.
  const telling = [
    notes.filter(({ limit }) => limit),
    notes.filter(({ reason }) => !/_tasks|_categories/.test(reason)),
    notes,
  ];
  const pool = telling.find((some) => some.length > 0) ?? notes;
  const groups = mostFrequent(pool.map(({ reason, limit }) => limit ?? reason)).slice(0, 3);
  const parts = groups.map(([name, times]) => {
    const { repo, task, reason } = pool.find((note) => (note.limit ?? note.reason) === name) ?? only;
    const subject = [task, repo && !reason.includes(repo) && repo].filter(Boolean).join(" on ");
    return `${subject && `${subject}: `}${reason.replace(/\.$/, "")}${times > 1 ? ` (and ${times - 1} more like it)` : ""}`;
  });
  return `Nothing to start. ${parts.join("; ")}.`;
}

export function mostFrequent(values: readonly string[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
