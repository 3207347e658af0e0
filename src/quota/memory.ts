import type { Reading } from "../model/quota.ts";
import type { State } from "../store/state.ts";
import type { Hold } from "./holds.ts";
import { type Habits, noHabits } from "./planner/index.ts";

/** A reading, with all that we had spent on the account when it was taken. */
export interface Measurement {
  reading: Reading;
  botTokens: number;
  /** When the provider itself was last read. A run's events renew the reading, but not this. */
  readAt: number;
}

interface BackOff {
  cause: string;
  until: number;
  strikes: number;
}

interface Slot<Value> {
  get(): Value;
  set(value: Value): void;
}

/** What is kept of one account between ticks. Separate keys, so that no process writes over another's hold. */
export interface Memory {
  latest: Slot<Measurement | null>;
  backOff: Slot<BackOff | null>;
  holds: Slot<Hold[]>;
  habits: Slot<Habits>;
}

export function openMemory(state: State, name: string): Memory {
  function slot<Value>(part: string, initial: () => Value): Slot<Value> {
    const key = `quota:${name}:${part}`;
    return {
      get: () => state.get<Value>(key) ?? initial(),
      set: (value) => state.set(key, value),
    };
  }
  return {
    latest: slot<Measurement | null>("latest", () => null),
    backOff: slot<BackOff | null>("back-off", () => null),
    holds: slot<Hold[]>("holds", () => []),
    habits: slot("habits", noHabits),
  };
}
