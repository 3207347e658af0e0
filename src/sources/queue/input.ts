import type { LiftableRule } from "../../model/change.ts";
import type { Phase, Terms } from "./terms.ts";

/** The commits after `origin` up to `head`, in a job's git directory. */
export interface Commits {
  job: string;
  origin: string;
  head: string;
}

/** A finished phase, with all of the plan's own work up to its end. */
export interface Checkpoint {
  phase: Phase;
  summary: string;
  commits: Commits;
}

export interface Failure {
  fingerprint: string;
  reason: string;
  /** What an agent needs in order to mend it. */
  detail: string;
}

/** How far a plan has come. A retry starts from it. */
export interface Progress {
  /** Empty until the plan step has made them. */
  phases: Phase[];
  checkpoints: Checkpoint[];
  /** What was done after the last checkpoint. */
  unfinished?: Commits;
  failures: Failure[];
  /** Some answer said that the work must not be made public. */
  sensitive: boolean;
}

/** The one commit that a plan, on which this one depends, came to. */
export interface Parent {
  id: string;
  title: string;
  risk: Terms["risk"];
  /** The plans whose commits its branch holds too. */
  after: string[];
  job: string;
  head: string;
  branch?: string;
}

export interface PlanInput {
  revision: number;
  terms: Terms;
  progress: Progress;
  parents: Parent[];
  /** The plan's earlier jobs, oldest first. */
  earlier: string[];
  /** Its own and its parents', since their changes are in its diff. */
  lifted: LiftableRule[];
  rounds: number;
  titlePrefix: string;
}

/** A plan of commands alone runs without a model, and so without a review or repairs. */
export function needsModel({ phases }: Terms): boolean {
  return phases.length === 0 || phases.some(({ prompt }) => prompt);
}
