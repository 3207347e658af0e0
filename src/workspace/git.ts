import type { Env } from "../config/home.ts";
import { NightshiftError } from "../model/errors.ts";
import { diskFull } from "../sandbox/output.ts";

export const AUTHOR = { name: "Nightshift", email: "nightshift@nightshift.invalid" };

/** Settings that keep git from running anything, or tidying up behind our back. */
export const INERT_SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "gc.auto=0",
  "maintenance.auto=false",
];

/** Neither the user's nor the system's git config applies. */
export function gitEnv(env: Env): Record<string, string> {
  return {
    PATH: env.PATH ?? "",
    LC_ALL: "C",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
  };
}

interface Options {
  input?: string | Uint8Array;
  /** Exit codes besides 0 that are an answer and no failure. */
  allow?: number[];
}

/** Git's local plumbing. It goes through execa because simple-git waits 50 ms after every silent command. */
export interface Git {
  bytes(args: readonly string[], options?: Options): Promise<Buffer>;
  /** Without the final newline. */
  text(args: readonly string[], options?: Options): Promise<string>;
  /** For commands given `-z`. */
  fields(args: readonly string[], options?: Options): Promise<string[]>;
  /** The same git, with more arguments before each command. */
  with(...prefix: string[]): Git;
  withIndex(file: string): Git;
}

export function createGit(env: Env, prefix: readonly string[] = [], index?: string): Git {
  const settings = [
    ...INERT_SETTINGS,
    `user.name=${AUTHOR.name}`,
    `user.email=${AUTHOR.email}`,
    "core.quotePath=false",
  ];
  const bytes: Git["bytes"] = async (args, { input = "", allow = [] } = {}) => {
    const { execa } = await import("execa");
    const result = await execa("git", [...settings.flatMap((setting) => ["-c", setting]), ...prefix, ...args], {
      env: { ...gitEnv(env), GIT_INDEX_FILE: index },
      extendEnv: false,
      cwd: "/",
      input,
      encoding: "buffer",
      stripFinalNewline: false,
      maxBuffer: 256 * 1024 * 1024,
      reject: false,
    });
    if (result.code === "ENOENT") throw missingGit();
    if (result.failed && !allow.includes(result.exitCode ?? -1)) {
      throw toolFailure(
        `git ${args[0]}`,
        Buffer.from(result.stderr).toString() || (result.shortMessage ?? ""),
        result.signal,
      );
    }
    return Buffer.from(result.stdout.buffer, result.stdout.byteOffset, result.stdout.byteLength);
  };
  const text: Git["text"] = async (args, options) => (await bytes(args, options)).toString().replace(/\n$/, "");
  return {
    bytes,
    text,
    fields: async (args, options) => (await bytes(args, options)).toString().split("\0").slice(0, -1),
    with: (...more) => createGit(env, [...prefix, ...more], index),
    withIndex: (file) => createGit(env, prefix, file),
  };
}

function missingGit(): NightshiftError {
  return new NightshiftError({
    code: "no-git",
    reach: "setup",
    cause: "git is not on the PATH",
    remedy: "Install git 2.32 or later.",
  });
}

/** A failure of git or another host tool. A full disk or a signal parks the job; anything else ends it. */
export function toolFailure(what: string, stderr: string, signal?: string): NightshiftError {
  const cause = `${what} failed: ${stderr.trim().split("\n").slice(0, 3).join("; ")}`;
  if (/No space left|Disk quota exceeded|Out of diskspace|(unable to|failed to|couldn't) write/i.test(stderr))
    return diskFull(cause);
  return new NightshiftError({ code: "tool-failed", reach: signal ? "passing" : "job", cause, remedy: "" });
}
