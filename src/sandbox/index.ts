import type { Env } from "../config/home.ts";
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
  let opened: Promise<Sandbox["run"]> | undefined;
  const open = (): Promise<Sandbox["run"]> => {
    opened ??= import("./confine.ts").then(({ openSandbox }) => openSandbox({ clock: Date.now, ...options }));
    return opened;
  };
  return {
    ensureWorking: async (): Promise<void> => void (await open()),
    run: async (request: SandboxRequest): Promise<ProcessResult> => (await open())(request),
  };
}
