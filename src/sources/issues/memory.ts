import type { State } from "../../store/state.ts";
import type { Plan } from "./answers.ts";

/** What is kept of an issue between polls. The thread is the record: losing this costs a read, never a repeat. */
export interface Memory {
  /** The issue as it was listed when it last needed nothing, and for how long that is known to have held. */
  quiet?: { signature: string; since: number; settled: boolean };
  /** The fingerprint of the title and body that maintainers are known to have seen. */
  text?: string;
  /** The comments that a job has read. */
  heard?: string[];
  /** The plan behind our comment of this number. */
  plan?: Plan & { comment: number };
  /** What a plan will touch, until its pull request shows that. */
  files?: string[];
  /** The issues whose changes it needs. */
  needs?: number[];
  /** Pull requests of ours, opened since, that it overlaps or needs. */
  later?: { pull: number; issue: number }[];
  /** The merged changes, and the commit, that the pull request was last checked against. */
  caughtUp?: number[];
  base?: string;
  /** The commit that we reviewed and pushed. */
  head?: string;
}

export interface Memories {
  get(number: number): Memory;
  update(number: number, change: Memory): void;
  forget(number: number): void;
  all(): Map<number, Memory>;
}

export function memoriesOf(state: State, repo: string): Memories {
  const prefix = `issue:${repo.toLowerCase()}#`;
  const get = (number: number): Memory => state.get<Memory>(prefix + number) ?? {};
  return {
    get,
    update: (number, change) => state.set(prefix + number, { ...get(number), ...change }),
    forget: (number) => state.remove(prefix + number),
    all: () => new Map(state.list<Memory>(prefix).map(({ key, value }) => [Number(key.slice(prefix.length)), value])),
  };
}

/** The task of an issue's jobs, by which `OWNER/NAME#N` finds them. It also names the branch. */
export function taskOf(number: number): string {
  return `issue-${number}`;
}

export function numberOf(task: string): number | undefined {
  return Number(/^issue-(\d+)$/i.exec(task)?.[1]) || undefined;
}
