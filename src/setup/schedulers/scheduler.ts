import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { execa } from "execa";
import type { Env } from "../../config/home.ts";
import { NightshiftError } from "../../model/errors.ts";
import { MINUTE } from "../../model/time.ts";

export type SchedulerName = "cron" | "systemd" | "launchd";

/** A command that the system starts for the user. It holds no secret. */
export interface Service {
  /** Unique among the user's services. */
  id: string;
  description: string;
  /** Starts with an absolute path. */
  argv: string[];
  env: Record<string, string>;
  /** A divisor of 60. Without it, the command runs all the time and is started again if it fails. */
  everyMinutes?: number;
  /** Where its output goes under a scheduler that would drop it. */
  outputFile: string;
}

/** What a scheduler is told. A crontab line has no path. */
export interface Definition {
  path?: string;
  text: string;
}

export interface Scheduler {
  name: SchedulerName;
  define(service: Service): Definition[];
  /** Whether it can be given a service here. */
  isPresent(): Promise<boolean>;
  /** What would keep a service from starting, though it is installed. `partly`: only at times. */
  obstacle(): Promise<{ cause: string; remedy: string; partly: boolean } | undefined>;
  has(id: string): Promise<boolean>;
  /** Replaces a service of the same id. */
  install(service: Service): Promise<void>;
  remove(id: string): Promise<void>;
}

export interface Answer {
  ok: boolean;
  stdout: Buffer;
  /** What it said went wrong. */
  complaint: string;
}

/** Runs one of the system's own tools. A missing one is an answer like any other failure. */
export async function ask(env: Env, [program = "", ...args]: readonly string[], input?: Buffer): Promise<Answer> {
  const result = await execa(program, args, {
    env: { ...env, LC_ALL: "C" },
    extendEnv: false,
    cwd: "/",
    input: input ?? "",
    encoding: "buffer",
    stripFinalNewline: false,
    timeout: 2 * MINUTE,
    reject: false,
  });
  const said = Buffer.from(result.stderr ?? "").toString();
  const complaint = result.code === "ENOENT" ? `${program} is not on the PATH` : said.trim() || result.shortMessage;
  return { ok: !result.failed, stdout: Buffer.from(result.stdout ?? ""), complaint: complaint ?? "" };
}

export async function order(env: Env, argv: readonly string[], input?: Buffer): Promise<void> {
  const { ok, complaint } = await ask(env, argv, input);
  if (!ok) throw schedulerError(`\`${argv.join(" ")}\` failed: ${complaint}`);
}

export function schedulerError(
  cause: string,
  remedy = "Choose another with `nightshift install --scheduler NAME`, or add what `nightshift install --print` shows by hand.",
): NightshiftError {
  return new NightshiftError({ code: "scheduler", reach: "setup", cause, remedy });
}

export function writeDefinitions(definitions: readonly Required<Definition>[]): void {
  for (const { path, text } of definitions) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o644 });
  }
}
