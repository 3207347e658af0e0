import { loadEnv } from "../config/env.ts";
import { type Env, findHome, type Home } from "../config/home.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import type { Clock } from "../model/time.ts";
import type { Services } from "../pipeline/step.ts";
import { openStore, type Store } from "../store/store.ts";
import { stampOf } from "./idle.ts";

/** What every command starts from. */
export interface Context {
  home: Home;
  /** The process's environment over the `env` file. */
  env: Env;
  /** Values in that environment which must never leave. */
  secrets: string[];
  config: Config;
  /** How the config and the other files that can end a lull stood before they were read. */
  stamp: string;
  store: Store;
  clock: Clock;
  /** Kept by a process that runs many ticks, so that each need not find the token and its account again. */
  connection?: Pick<Services, "outbound" | "hostedForge" | "forgeSecrets">;
}

export function openContext(inherited: Env, clock: Clock = Date.now): Context {
  const home = findHome(inherited);
  const stamp = stampOf(home);
  return { home, stamp, ...loadEnv(home, inherited), config: loadConfig(home), store: openStore(home, clock), clock };
}
