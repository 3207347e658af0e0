import type { Config } from "../config/schema.ts";
import { TIER_TOKENS } from "../model/task.ts";
import type { Load } from "../quota/account.ts";
import type { Store } from "../store/store.ts";

const SAMPLE = 40;
const OFFERS_KEY = "offers-taken";
/** A day's ticks. */
const OFFERS_KEPT = 96;
/** With no work to be had at all, the burn should still not fill the week. */
const LEAST_UPTAKE = 0.1;

/** How much work a tick can do and how dear a step can be, going by recent jobs. The planner times its burns by these. */
export function measureLoad(store: Store, config: Config): Load {
  const usual = TIER_TOKENS.medium.most;
  const spent = store.jobs.list({ limit: SAMPLE }).flatMap(({ tokens }) => (tokens > 0 ? tokens : []));
  const mean = spent.length > 0 ? spent.reduce((sum, tokens) => sum + tokens) / spent.length : usual;
  const offers = offersIn(store);
  return {
    tokensPerTick: Math.max(1, config.tasks_per_run) * mean,
    uptake: Math.max(LEAST_UPTAKE, (1 + offers.filter(Boolean).length) / (1 + offers.length)),
    jobTokens: mean,
    stepTokens: Math.max(usual, ...spent),
  };
}

/** For each recent tick that had surplus on offer, whether it spent any. */
function offersIn({ state }: Store): boolean[] {
  return state.get<boolean[]>(OFFERS_KEY) ?? [];
}

/** Gives one tick the means to note that it had surplus on offer, and then that it took some. */
export function offerRecorder(store: Store): (isTaken: boolean) => void {
  let noted: boolean | undefined;
  return (isTaken) => {
    if (noted || noted === isTaken) return;
    const earlier = offersIn(store).slice(0, noted === undefined ? undefined : -1);
    store.state.set(OFFERS_KEY, [...earlier, isTaken].slice(-OFFERS_KEPT));
    noted = isTaken;
  };
}

export function hasRunningJobs(store: Store): boolean {
  return store.jobs.unfinished().some(({ state }) => state === "running");
}
