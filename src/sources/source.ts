import type { Config } from "../config/schema.ts";
import type { Job, JobSpec } from "../model/job.ts";
import type { Allowance, Claim } from "../model/quota.ts";
import type { Recipe, Services } from "../pipeline/step.ts";

/** What one `run` asks for. A shift may serve several. */
export interface Order {
  now: boolean;
  dryRun: boolean;
  /** `owner/name` or an absolute path. */
  repo?: string;
  task?: string;
  /** Only these sources, by name. */
  sources?: string[];
  /** One of `watch`'s many ticks. It is not recorded as the schedule's, and is logged only when it did something. */
  polling?: boolean;
  /** Go on with this unfinished job, and start no other. */
  job?: string;
}

/** Whether it is what the schedule asks for: whatever is due, anywhere. */
export function isPlain({ now, repo, task, sources, job }: Order): boolean {
  return !(now || repo || task || sources || job);
}

export type Admission =
  /** `expiresAt`: when what is left is lost. Null for quota that keeps, such as a budget. */
  | { open: true; allowance: Allowance & { expiresAt: number | null } }
  /** `tools`: quota is there, but the sandbox or the agent is not. `busy`: the allowance's lanes are taken. */
  | { open: false; cause: "no-provider" | "schedule" | "quota" | "tools" | "busy"; reason: string };

/** What a source is given to find work with. */
export interface Demand extends Services {
  order: Order;
  /** Whether a job that needs a model may start now. It does no I/O when the answer is recent. */
  admit(): Promise<Admission>;
  /** Says why something did not start. `limit` names the setting that held work back, where one did. */
  passOver(note: PassedOver): void;
  /** Reports a failure that leaves other work unharmed. */
  warn(error: unknown): void;
}

export interface PassedOver {
  reason: string;
  repo?: string;
  task?: string;
  limit?: string;
}

/** A new job, or a waiting one that may go on. `reason` says why it was chosen. */
export type Work = ({ spec: JobSpec } | { resume: string }) & { reason: string };

/**
 * Gives a source's work one piece at a time, best first. It is asked again whenever a step ends, so an answer of
 * "nothing" must be cheap. In a dry run its work is listed and never started, so it must not give a piece twice.
 */
export interface Supply {
  next(): Promise<Work | undefined>;
  /** Called after `next`, even while every lane is taken, for what must not wait for one. */
  attend?(): Promise<void>;
}

export interface Source {
  name: string;
  /** Its grounds for spending quota, unless the order is `--now`. */
  claim: Claim;
  open(demand: Demand): Supply;
  recipe(job: Job): Recipe;
  /** How often its supply must be asked while a long step runs. Undefined: only between steps. */
  pollMs?(config: Config): number | undefined;
  /** Why an unfinished job must not go on, such as a repo that the config no longer allows. */
  disowns?(job: Job, config: Config): string | undefined;
}
