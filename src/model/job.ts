import type { Repo } from "./repo.ts";

export type Outcome =
  | "planned"
  | "pr"
  | "issue"
  | "branch"
  | "report"
  | "no-changes"
  | "no-findings"
  | "checks-failed"
  | "review-failed"
  | "refused"
  | "parked"
  | "blocked"
  | "error"
  | "waiting"
  | "partial"
  | "answered"
  | "updated"
  | "merged";

export interface Ending {
  outcome: Outcome;
  reason?: string;
  /** A pull request, an issue, or a local report's `file:` URL. */
  url?: string;
  branch?: string;
}

/** What a source asks for. It is stored with the job, so that a resumed job does what it set out to do. */
export interface JobSpec<Input = unknown> {
  source: string;
  repo: Repo;
  task: string;
  /** Shown beside the task in a run's result. */
  labels?: { category: string; output_mode: string };
  /** The most that the job may spend. Zero for one that needs no model. */
  maxTokens: number;
  /** What it is charged when its agent reports no usage. */
  assumedTokens: number;
  /** Where it starts: another job's result, or a branch other than the default one. */
  from?: { job: string } | { branch: string };
  /** For the source's recipe. Plain JSON. */
  input: Input;
}

/** `running` also describes a job whose shift was killed. Every state but `ended` resumes. */
export type JobState = "running" | "parked" | "waiting" | "ended";

/** A job's row: what the journal says of it so far. */
export interface JobSummary extends Partial<Ending> {
  id: string;
  source: string;
  repo: string;
  task: string;
  state: JobState;
  /** The step that it is in, or was in last. */
  step?: string;
  tokens: number;
  /** Time spent in finished steps. */
  ms: number;
  startedAt: number;
  updatedAt: number;
}

export interface Job<Input = unknown> extends JobSpec<Input> {
  id: string;
}

/** A stored file that the journal vouches for. `file` is relative to the evidence folder. */
export interface Evidence {
  file: string;
  sha256: string;
}

/** What the program itself saw a command do. */
export interface Receipt {
  name: string;
  argv: readonly string[];
  /** Null when a limit ended it. */
  exitCode: number | null;
  ms: number;
  /** The git tree that it ran on. */
  tree: string;
  output: Evidence;
}

/** A job's work is the difference between these commits. */
export interface Position {
  base: string;
  head: string;
}

export interface FinishedStep {
  type: "step-finished";
  /** The step's name and its turn, such as `review#2`. */
  key: string;
  result: unknown;
  ms: number;
  position?: Position;
  evidence: Evidence[];
}

export type JournalEvent =
  | { type: "job-started"; spec: JobSpec }
  | { type: "step-started"; key: string }
  | FinishedStep
  | { type: "spent"; provider: string; tokens: number; estimated: boolean }
  | { type: "job-paused"; outcome: "parked" | "waiting"; reason: string; url?: string }
  | ({ type: "job-ended" } & Ending)
  | { type: "evidence-cleared" }
  /** Anything else that a source or a command must be able to show later. */
  | { type: "note"; topic: string; data: unknown; evidence?: Evidence[] };

export interface JournalEntry {
  seq: number;
  at: number;
  job: string;
  event: JournalEvent;
}
