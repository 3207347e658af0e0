import type { Env, Home } from "../config/home.ts";
import type { Config } from "../config/schema.ts";
import type { Offer } from "../forge/forge.ts";
import { describeError } from "../model/errors.ts";
import type { Clock } from "../model/time.ts";
import type { Outbound } from "../outbound/filter.ts";
import type { Store } from "../store/store.ts";

export interface Morning {
  home: Home;
  env: Env;
  config: Pick<Config, "feed" | "notify">;
  store: Store;
  clock: Clock;
  outbound: Outbound;
  /** All our open pull requests and issues. It throws if it cannot tell. */
  openOffers(): Promise<Offer[]>;
  warn(message: string): void;
}

export interface Tick {
  startedAt: number;
  jobs: readonly unknown[];
  failures: readonly string[];
}

/**
 * Keeps the feeds and sends what is due. It never throws, and needs no lock. `tick` is undefined for one that found
 * another shift running. Gives the time at which something is next due, if anything is configured.
 */
export async function afterTick(morning: Morning, tick: Tick | undefined): Promise<number | undefined> {
  const { feed, notify } = morning.config;
  const duties = [
    (feed.daily || feed.atom) && (async () => (await import("./feed/refresh.ts")).refreshFeeds(morning, tick)),
    notify.to.length > 0 && (async () => (await import("./notify/notify.ts")).notify(morning, tick)),
  ];
  let dueAt = Infinity;
  for (const duty of duties) {
    try {
      if (duty) dueAt = Math.min(dueAt, await duty());
    } catch (error) {
      morning.warn(describeError(error));
      dueAt = morning.clock();
    }
  }
  return dueAt === Infinity ? undefined : dueAt;
}
