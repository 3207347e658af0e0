import type { z } from "zod";
import type { Env } from "../config/home.ts";
import type { AgentConfig, ProviderConfig } from "../config/provider-schema.ts";
import type { ProcessResult } from "../sandbox/sandbox.ts";
import type { AgentEnd, AgentEvent, AgentRequest } from "./agent.ts";

/** What an adapter is made from. */
export interface Setup {
  provider: ProviderConfig;
  agent: AgentConfig;
  env: Env;
  stateDir: string;
  addSecret(secret: string): void;
  /** The forge's token in each form, since it may not have come from `env`. */
  forgeSecrets?: ReadonlySet<string>;
}

export interface Run extends AgentRequest {
  model: string | undefined;
  effort: string | undefined;
}

/** Part of a file that an agent asked to see. Lines count from 1, and `to` may be infinite. */
export interface FileRead {
  path: string;
  from: number;
  to: number;
}

/** What an adapter makes of its CLI's output, in terms that are the same for all. */
export type Observation =
  | Extract<AgentEvent, { kind: "message" | "usage" | "quota" }>
  /** The model has been asked once more. */
  | { kind: "turn" }
  | { kind: "shell"; command: string }
  | { kind: "read"; read: FileRead }
  | { kind: "edit"; path: string }
  | { kind: "tool"; name: string; detail: string }
  | { kind: "denied"; detail: string }
  | { kind: "end"; end: AgentEnd };

/** One start of a CLI, and the reader of its output. */
export interface Launch {
  argv: string[];
  env: Record<string, string>;
  stdin: string;
  hosts: string[];
  cwd?: string;
  readable?: string[];
  writable?: string[];
  /** Set where tokens are told only at the end, so that time must stand in for them. */
  tokensComeLast?: boolean;
  read(line: string): Observation[];
  /** What stdout does not tell, such as the counts in a CLI's own log. Asked every `POLL_MS`, and at the end. */
  poll?(): Observation[];
  /** What else can be learned once the process is gone. */
  finish?(result: ProcessResult): Observation[];
  /** Called last, however the run went. */
  release?(): void;
}

export const POLL_MS = 100;

export interface Adapter {
  launch(run: Run): Launch | Promise<Launch>;
}

/** Throws a `setup` error when the program or its credential is missing or unfit. */
export type AdapterFactory = (setup: Setup) => Adapter;

/** Undefined for anything but JSON of that shape: CLIs add events often, and unknown ones are no fault. */
export function parseJson<Shape>(schema: z.ZodType<Shape>, text: string): Shape | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** Plans charge about a tenth for a cached token, and a long run rereads its whole context on every turn. */
export function countTokens(usage: { fresh: number; cached: number; output: number }): number {
  return Math.round(usage.fresh + usage.cached / 10 + usage.output);
}

/** For CLIs that do not say how large the model's context is. Today's coding models have this or more. */
export const ASSUMED_CONTEXT = 200_000;
