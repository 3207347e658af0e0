import type { Order } from "../sources/source.ts";
import type { State } from "../store/state.ts";
import type { RunResult } from "./result.ts";

// How other processes talk to the shift that holds the lock: through the store, which it polls.

/** An order that another process has handed to the running shift. */
export interface Request {
  order: Order;
  pid: number;
  result?: RunResult;
  /** Set in place of a result when the order was bad usage. */
  refusal?: string;
}

export const REQUEST_PREFIX = "request:";
/** Followed by a job's id. */
export const STOP_PREFIX = "stop:";
export const PAUSE_KEY = "pause";
/** The process id of the running `watch`. */
export const WATCH_KEY = "watch";

export interface Pause {
  /** Null: until `nightshift resume`. */
  until: number | null;
}

/** Why nothing may start by itself, while the owner has paused the bot. */
export function pauseReason(state: State, now: number): string | undefined {
  const pause = state.get<Pause>(PAUSE_KEY);
  if (!pause || (pause.until !== null && pause.until <= now)) return undefined;
  return `Paused until ${pause.until === null ? "`nightshift resume`" : new Date(pause.until).toLocaleString()}.`;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function runningWatch(state: State): number | undefined {
  const pid = state.get<number>(WATCH_KEY);
  return pid !== undefined && isAlive(pid) ? pid : undefined;
}
