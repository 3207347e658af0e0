import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { loadEnv } from "../../config/env.ts";
import type { Env } from "../../config/home.ts";
import { loadConfig } from "../../config/load.ts";
import { describeError } from "../../model/errors.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import type { Context } from "../../shift/context.ts";
import { type RunResult, skipped } from "../../shift/result.ts";
import { createConnection } from "../../shift/services.ts";
import { runTick } from "../../shift/tick.ts";
import { ISSUES } from "../../sources/issues/poll.ts";

const LONGEST_BACK_OFF = 5 * MINUTE;

/** Runs a tick for labelled issues every `interval`, until `signal` is aborted, and gives each one's result. */
export async function* watch(opened: Context, inherited: Env, signal: AbortSignal): AsyncGenerator<RunResult> {
  const { home } = opened;
  let context = opened;
  let loaded: string | undefined;
  let setbacks = 0;

  /** A change to the config or the secrets needs no restart. While either is broken, nothing runs on the old one. */
  function current(): Context {
    const stamp = [home.config, home.envFile].map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
    if (stamp === loaded) return context;
    const fresh = { ...opened, ...loadEnv(home, inherited), config: loadConfig(home) };
    context = { ...fresh, connection: createConnection(fresh, signal) };
    loaded = stamp;
    return context;
  }

  while (!signal.aborted) {
    let result: RunResult;
    try {
      result = await runTick(current(), { now: false, dryRun: false, sources: [ISSUES], polling: true }, signal);
    } catch (error) {
      result = { ...skipped("The poll failed."), failures: [describeError(error)] };
    }
    yield result;
    // The token may have been replaced where no file shows it.
    if (result.failures.length > 0) loaded = undefined;
    const isTroubled = result.failures.length > 0 || result.jobs.some(({ outcome }) => outcome === "parked");
    setbacks = isTroubled ? setbacks + 1 : 0;
    const interval = context.config.interval * SECOND;
    const wait = Math.max(interval, Math.min(interval * 2 ** setbacks, LONGEST_BACK_OFF));
    await sleep(wait, undefined, { signal }).catch(() => undefined);
  }
}
