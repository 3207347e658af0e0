import { count, formatTokens } from "../model/words.ts";
import type { FileRead, Observation } from "./adapter.ts";
import type { AgentEnd, AgentRequest } from "./agent.ts";
import { Rereading, shellReads } from "./rereading.ts";

/** A stray denial in a long run is no fault. Denials in this many of the last few turns are. */
const MOST_DENIALS = 3;
const RECENT_TURNS = 6;

type Watched = Pick<AgentRequest, "checkout" | "limits" | "onEvent">;

/** Follows one run, passes its events on, and decides when it is over. The first end stands. */
export class Watch {
  end: AgentEnd | undefined;
  tokens: number | null = null;
  private contextShare = 0;
  private turns = 0;
  private deniedTurns: number[] = [];
  private refused = false;
  private readonly request: Watched;
  private readonly rereading: Rereading;

  constructor(request: Watched) {
    this.request = request;
    this.rereading = new Rereading(request.checkout);
  }

  see(observations: readonly Observation[]): void {
    for (const observation of observations) {
      const end = this.judge(observation);
      this.end ??= end;
      // A refusal that comes too late to end this run must still hold back the next.
      if (end?.end !== "refused" || this.refused) continue;
      this.refused = true;
      const { refusal, detail, resetsAt } = end;
      this.request.onEvent({ kind: "quota", signal: { kind: "refusal", refusal, detail, resetsAt } });
    }
  }

  private judge(seen: Observation): AgentEnd | undefined {
    switch (seen.kind) {
      case "end":
        return seen.end;
      case "usage":
        this.tokens = Math.max(this.tokens ?? 0, seen.tokens);
        this.contextShare = Math.min(1, seen.contextShare ?? this.contextShare);
        this.request.onEvent({ kind: "usage", tokens: this.tokens, contextShare: this.contextShare || undefined });
        return undefined;
      case "message":
      case "quota":
        this.request.onEvent(seen);
        return undefined;
      case "turn":
        this.turns++;
        return this.overLimit();
      case "denied":
        this.deniedTurns = this.deniedTurns.filter((turn) => turn < this.turns && turn > this.turns - RECENT_TURNS);
        if (this.deniedTurns.push(this.turns) < MOST_DENIALS) return undefined;
        return { end: "stopped", limit: "denials", detail: `The agent was denied again and again: ${seen.detail}` };
      case "edit":
        this.rereading.edited(seen.path);
        return this.used("edit", seen.path);
      case "read":
        return this.used("read", seen.read.path, [seen.read]);
      case "shell":
        return this.used("shell", seen.command, shellReads(seen.command));
      case "tool":
        return this.used(seen.name, seen.detail);
    }
  }

  private used(name: string, detail: string, reads: FileRead[] = []): AgentEnd | undefined {
    this.request.onEvent({ kind: "tool", name, detail });
    const path = reads.map((read) => this.rereading.note(read)).find(Boolean);
    if (path) return { end: "rereading", path, detail: `The agent kept rereading ${path} without progress` };
    return this.overLimit();
  }

  /** Asked only when the agent goes on working, so that an answer that is already paid for is kept. */
  private overLimit(): AgentEnd | undefined {
    const { tokens, turns, contextShare } = this.request.limits;
    if ((this.tokens ?? 0) > tokens) {
      return { end: "stopped", limit: "tokens", detail: `The agent used its ${formatTokens(tokens)} tokens` };
    }
    if (this.turns > turns) {
      return { end: "stopped", limit: "turns", detail: `The agent used its ${count(turns, "turn")}` };
    }
    if (contextShare === undefined || this.contextShare < contextShare) return undefined;
    const percent = Math.round(this.contextShare * 100);
    return { end: "stopped", limit: "context", detail: `The model's context is ${percent}% full` };
  }
}
