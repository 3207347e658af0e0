import { createHash } from "node:crypto";
import type { State } from "../store/state.ts";
import type { ReplyStore } from "./forge.ts";

const REPLY_SLOTS = 4096;
const MAX_REPLY_LENGTH = 100_000;

/** What a forge's client keeps from one tick to the next. */
export interface ForgeMemory {
  /** Keeps conditional requests free. */
  replies: ReplyStore;
  /** Until when a rate limit holds. Zero for none. */
  limitedUntil(host: string): number;
  noteLimit(host: string, until: number): void;
}

export function forgeMemory(state: State): ForgeMemory {
  // A fixed number of slots bounds the size. Two URLs that share one only cost each other a full reply.
  const slotOf = (key: string): string =>
    `forge-reply:${createHash("sha256").update(key).digest().readUInt32BE() % REPLY_SLOTS}`;
  return {
    replies: {
      get(key) {
        const stored = state.get<{ key: string; value: string }>(slotOf(key));
        return stored?.key === key ? stored.value : undefined;
      },
      set(key, value) {
        if (value.length <= MAX_REPLY_LENGTH) state.set(slotOf(key), { key, value });
      },
    },
    limitedUntil: (host) => state.get<number>(`forge-limit:${host}`) ?? 0,
    noteLimit: (host, until) => state.set(`forge-limit:${host}`, until),
  };
}
