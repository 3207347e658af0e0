import type { AgentRequest, AgentResult } from "../agents/agent.ts";
import type { Env, Home } from "../config/home.ts";
import type { Config, RepoSettings } from "../config/schema.ts";
import type { Forge, HostedForge } from "../forge/forge.ts";
import type { Mutex } from "../model/async.ts";
import type { Ending, Job } from "../model/job.ts";
import type { Repo } from "../model/repo.ts";
import type { Clock } from "../model/time.ts";
import type { Outbound } from "../outbound/filter.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Logger } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Workspaces } from "../workspace/workspaces.ts";

/** The parts that a shift hands to its sources and jobs. */
export interface Services {
  home: Home;
  env: Env;
  config: Config;
  store: Store;
  clock: Clock;
  log: Logger;
  outbound: Outbound;
  sandbox: Sandbox;
  workspaces: Workspaces;
  hasTool(name: string): boolean;
  hostedForge(): Promise<HostedForge>;
  /** The forms of the forge's token, once it has been found. No agent may be given one. */
  forgeSecrets: ReadonlySet<string>;
  localForge: Forge;
  /** Held while the caps are checked and something is published, so that they hold across lanes. */
  publishing: Mutex;
}

export function forgeFor(services: Services, repo: Repo): Promise<Forge> {
  return repo.local ? Promise.resolve(services.localForge) : services.hostedForge();
}

/** An agent's run as a step asks for it. The shift adds the account, the limits and the events. */
export type AgentOrder = Omit<AgentRequest, "limits" | "signal" | "onEvent"> & {
  /** Tighter limits than the config's, for this run. */
  limits?: { tokens?: number; totalMs?: number; contextShare?: number };
  /** The provider to use, by name. By default, the one whose quota expires first. */
  provider?: string;
};

/** How a run ended, once those that quota or a signal cut short have become a Pause. */
export type AgentOutcome = Exclude<AgentResult, { end: "refused" | "aborted" }>;

export interface StepContext extends Services {
  job: Job;
  settings: RepoSettings;
  signal: AbortSignal;
  workspace(): Promise<Workspace>;
  /** Where to write a file that the journal will vouch for once the step has finished. */
  evidenceFile(name: string): string;
  runAgent(order: AgentOrder): Promise<AgentOutcome | Pause>;
}

/** A step's word that it cannot finish now. It runs again when the job resumes. */
export class Pause {
  readonly ending: Ending & { outcome: "parked" | "waiting"; reason: string };

  /** A parked job resumes by itself. A waiting one resumes when its source says so. */
  constructor(outcome: "parked" | "waiting", reason: string, url?: string) {
    this.ending = { outcome, reason, url };
  }
}

/**
 * The unit that is journaled and never repeated once finished. A kill may interrupt `perform`, so it must be safe to
 * start again. Its result must be plain JSON.
 */
export interface Step<Result = unknown> {
  name: string;
  /** Whether it needs quota. */
  spends?: boolean;
  perform(context: StepContext): Promise<Result | Pause>;
}

/**
 * What a job does, written as straight code that yields steps. It does no I/O and reads no clock: it is replayed
 * from the journal to find each next step.
 */
export type Recipe<Result = Ending> = Generator<Step, Result, unknown>;

export function* perform<Result>(step: Step<Result>): Recipe<Result> {
  return (yield step) as Result;
}
