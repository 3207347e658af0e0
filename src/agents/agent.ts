import type { QuotaSignal, Refusal } from "../model/quota.ts";
import type { ProcessLimits } from "../sandbox/sandbox.ts";

export interface AgentRequest {
  /** `plan`, `implement`, `review`, `analyse`, ... It picks the step's model and effort. */
  step: string;
  prompt: string;
  /** The repo's AGENTS.md or CLAUDE.md, from git's objects. Empty when there is none. */
  repoInstructions: string;
  /** JSON Schema (draft-07) of the answer. The caller validates what comes back. */
  answerSchema: Record<string, unknown>;
  checkout: string;
  /** With `read` the checkout is mounted read-only. A shell is on offer either way, for `git log` and the like. */
  access: "read" | "write";
  /** The home that the repo's installed dependencies are in. The CLI's own state and login go in `scratch`. */
  home: string;
  /** An empty folder for this one run, removed afterwards. */
  scratch: string;
  /** More folders to mount, such as another repo to learn from or a scratchpad. */
  mounts?: { readable?: readonly string[]; writable?: readonly string[] };
  /** Folders of Claude Code plugins that the owner named. */
  plugins?: readonly string[];
  limits: ProcessLimits & {
    tokens: number;
    turns: number;
    /** Stop with `context` once this share (0 to 1) of the model's context is full. */
    contextShare?: number;
  };
  transcriptFile: string;
  signal: AbortSignal;
  onEvent(event: AgentEvent): void;
}

export type AgentEvent =
  | { kind: "message"; text: string }
  | { kind: "tool"; name: string; detail: string }
  /** Running totals for this run. */
  | { kind: "usage"; tokens: number; contextShare?: number }
  | { kind: "quota"; signal: QuotaSignal };

export type AgentEnd =
  /** `answer` is the structured output, or else the last whole JSON object in the agent's text. */
  | { end: "answered"; answer: unknown }
  /** Prose, cut-off JSON or a crash. */
  | { end: "no-answer"; detail: string }
  | { end: "rereading"; detail: string; path: string }
  | { end: "stopped"; detail: string; limit: "time" | "tokens" | "turns" | "memory" | "context" | "denials" }
  | { end: "refused"; detail: string; refusal: Refusal; resetsAt?: number }
  | { end: "aborted" };

/** `tokens` is null when the agent reported none. */
export type AgentResult = AgentEnd & { tokens: number | null };

export interface Agent {
  /** Throws a `setup` error when the binary or the bot's credential is missing, or the credential could bill. */
  ensureReady(): Promise<void>;
  run(request: AgentRequest): Promise<AgentResult>;
}
