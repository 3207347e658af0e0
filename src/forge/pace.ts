import { setTimeout as sleep } from "node:timers/promises";
import { createMutex, type Mutex } from "../model/async.ts";

/** Runs calls one after another, and leaves `gapMs` between the end of one and the start of the next. */
export function createQueue(gapMs: number): Mutex {
  const inTurn = createMutex();
  let endedAt = Number.NEGATIVE_INFINITY;
  return (call) =>
    inTurn(async () => {
      const wait = endedAt + gapMs - performance.now();
      if (wait > 0) await sleep(wait);
      return call().finally(() => {
        endedAt = performance.now();
      });
    });
}

/** Calls with the same key run one after another. */
export function createKeyedQueue(): <T>(key: string, call: () => Promise<T>) => Promise<T> {
  const tails = new Map<string, Promise<unknown>>();
  return (key, call) => {
    const turn = (tails.get(key) ?? Promise.resolve()).then(call, call).finally(() => {
      if (tails.get(key) === turn) tails.delete(key);
    });
    tails.set(key, turn);
    return turn;
  };
}

/** Well under GitHub's limit of 100 requests at once. */
const READERS = 8;

/** Like `Promise.all` over `map`, a few at a time. No call starts after one has failed. */
export async function mapFewAtOnce<T, R>(inputs: readonly T[], call: (input: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  // A generator, because leaving a loop over one ends it for every reader.
  const waiting = (function* () {
    yield* inputs.entries();
  })();
  const read = async (): Promise<void> => {
    for (const [index, input] of waiting) results[index] = await call(input);
  };
  await Promise.all(Array.from({ length: READERS }, read));
  return results;
}
