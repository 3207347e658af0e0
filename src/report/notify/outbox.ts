import { setTimeout as sleep } from "node:timers/promises";
import type { Destination } from "../../config/morning-schema.ts";
import { describeError } from "../../model/errors.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../model/time.ts";
import type { Morning } from "../after-tick.ts";
import type { Message } from "./services.ts";

const PREFIX = "outbox:";
/** So many tries come one tick apart, and later ones hourly. */
const QUICK_TRIES = 4;
/** Slack and Telegram take one message a second. */
const GAP = SECOND;
/** Longer than a send can take. */
const SENDING = MINUTE;

/** What waits for one destination. */
interface Queue {
  messages: (Message & { at: number })[];
  failures: number;
  notBefore: number;
}

function keyOf({ kind, url_env, chat_id = "" }: Destination): string {
  return `${PREFIX}${kind}:${url_env}:${chat_id}`;
}

function change<Result>({ store }: Morning, destination: Destination, edit: (queue: Queue) => Result): Result {
  return store.database.transaction(() => {
    const queue = store.state.get<Queue>(keyOf(destination)) ?? { messages: [], failures: 0, notBefore: 0 };
    const result = edit(queue);
    store.state.set(keyOf(destination), queue);
    return result;
  });
}

export function enqueue(morning: Morning, message: Message): void {
  for (const destination of morning.config.notify.to) {
    change(morning, destination, ({ messages }) => {
      if (!messages.some(({ id }) => id === message.id)) messages.push({ ...message, at: morning.clock() });
    });
  }
}

/** Sends what waits, in order. Gives the time of the next try, or Infinity. */
export async function flush(morning: Morning): Promise<number> {
  const destinations = morning.config.notify.to;
  return Math.min(...(await Promise.all(destinations.map((destination) => flushOne(morning, destination)))));
}

async function flushOne(morning: Morning, destination: Destination): Promise<number> {
  const { store, clock, warn } = morning;
  for (let turn = 0; ; turn++) {
    const waiting = store.state.get<Queue>(keyOf(destination));
    if (!waiting?.messages.length) return Infinity;
    if (waiting.notBefore > clock()) return waiting.notBefore;
    const { send } = await import("./send.ts");
    if (turn > 0) await sleep(GAP);

    // It stays in the queue until it has arrived, so a kill loses nothing. Meanwhile a second process must wait.
    const message = change(morning, destination, (queue) => {
      if (queue.notBefore > clock()) return undefined;
      const current = queue.messages.filter(({ at }) => clock() - at < DAY);
      if (current.length < queue.messages.length)
        warn(`Gave up on messages that ${destination.kind} refused for a day.`);
      queue.messages = current;
      if (current.length > 0) queue.notBefore = clock() + SENDING;
      return current[0];
    });
    if (!message) return Infinity;
    const fault = await send(destination, message, morning).catch((error) => ({
      cause: describeError(error),
      waitMs: 0,
    }));
    const notBefore = change(morning, destination, (queue) => {
      queue.failures = fault ? queue.failures + 1 : 0;
      if (!fault) queue.messages = queue.messages.filter(({ id }) => id !== message.id);
      const wait = Math.max(fault?.waitMs ?? 0, queue.failures >= QUICK_TRIES ? HOUR - MINUTE : 0);
      queue.notBefore = wait > 0 ? clock() + Math.min(wait, DAY) : 0;
      return queue.notBefore;
    });
    if (!fault) continue;
    warn(`Could not send the ${message.event} message to ${destination.kind}: ${fault.cause}. It will be tried again.`);
    return Math.max(notBefore, clock());
  }
}
