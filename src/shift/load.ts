import type { Config } from "../config/schema.ts";
import { TIER_TOKENS } from "../model/task.ts";
import type { Load } from "../quota/account.ts";
import type { Store } from "../store/store.ts";

const SAMPLE = 40;

/** How much work a tick can do and how dear a step can be, going by recent jobs. The planner times its burns by these. */
export function measureLoad(store: Store, config: Config): Required<Pick<Load, "tokensPerTick" | "stepTokens">> {
  const usual = TIER_TOKENS.medium.most;
  const spent = store.jobs.list({ limit: SAMPLE }).flatMap(({ tokens }) => (tokens > 0 ? tokens : []));
  const mean = spent.length > 0 ? spent.reduce((sum, tokens) => sum + tokens) / spent.length : usual;
  return { tokensPerTick: Math.max(1, config.tasks_per_run) * mean, stepTokens: Math.max(usual, ...spent) };
}

export function hasRunningJobs(store: Store): boolean {
  return store.jobs.unfinished().some(({ state }) => state === "running");
}
