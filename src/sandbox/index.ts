import type { Env } from "../config/home.ts";
import { once } from "../model/async.ts";
import type { Clock } from "../model/time.ts";
import type { Redact } from "./output.ts";
import type { ProcessResult, Sandbox, SandboxRequest } from "./sandbox.ts";

export interface SandboxOptions {
  /** The host's environment, merged with the user's env file. */
  env: Env;
  /** Nightshift's own folder. A command sees only the paths in it that its request names. */
  stateDir: string;
  redact: Redact;
  /** The wall clock, by which a sleep of the machine is noticed. */
  clock?: Clock;
}

/** Costs nothing until it is first used, since most ticks start no command. */
export function createSandbox(options: SandboxOptions): Sandbox {
  const open = once(async () => (await import("./confine.ts")).openSandbox({ clock: Date.now, ...options }));
  return {
    ensureWorking: async (): Promise<void> => void (await open()),
    run: async (request: SandboxRequest): Promise<ProcessResult> => (await open())(request),
  };
}
