import type { JobSummary, Outcome } from "../model/job.ts";

/** What an outcome means to the owner. `held`: our own gates turned the work back, which is no failure of the bot. */
export type Tone = "made" | "quiet" | "held" | "failed" | "waiting" | "unfinished";

/** Each outcome in words, after a count of one and of several. */
export const OUTCOMES: Readonly<Record<Outcome | "running", { tone: Tone; one: string; many: string }>> = {
  pr: { tone: "made", one: "pull request", many: "pull requests" },
  branch: { tone: "made", one: "branch", many: "branches" },
  issue: { tone: "made", one: "issue", many: "issues" },
  report: { tone: "made", one: "report", many: "reports" },
  updated: { tone: "made", one: "update", many: "updates" },
  merged: { tone: "made", one: "merge", many: "merges" },
  answered: { tone: "made", one: "answer", many: "answers" },
  "no-changes": { tone: "quiet", one: "nothing to change", many: "nothing to change" },
  "no-findings": { tone: "quiet", one: "nothing found", many: "nothing found" },
  "checks-failed": { tone: "held", one: "failed checks", many: "failed checks" },
  "review-failed": { tone: "held", one: "failed review", many: "failed review" },
  refused: { tone: "held", one: "refused by a rule", many: "refused by a rule" },
  partial: { tone: "held", one: "partly done", many: "partly done" },
  blocked: { tone: "failed", one: "blocked", many: "blocked" },
  error: { tone: "failed", one: "error", many: "errors" },
  waiting: { tone: "waiting", one: "waiting", many: "waiting" },
  parked: { tone: "unfinished", one: "parked", many: "parked" },
  running: { tone: "unfinished", one: "running", many: "running" },
  planned: { tone: "unfinished", one: "planned", many: "planned" },
};

export function outcomeOf({ outcome }: Pick<JobSummary, "outcome">): keyof typeof OUTCOMES {
  return outcome ?? "running";
}

export function toneOf(job: Pick<JobSummary, "outcome">): Tone {
  return OUTCOMES[outcomeOf(job)].tone;
}
