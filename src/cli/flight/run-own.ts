import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Env } from "../../config/home.ts";
import type { Receipt } from "../../model/job.ts";
import { SECOND } from "../../model/time.ts";
import { sizeLimits } from "../../pipeline/steps/execute.ts";
import { commandLine } from "../../report/gate/events.ts";
import { readLines } from "../../sandbox/lines.ts";
import { keepOutput } from "../../sandbox/output.ts";
import type { Flight } from "./recorder.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface OwnCommand {
  argv: readonly string[];
  cwd: string;
  env: Env;
  /** The files as they are when it starts. */
  tree: string;
  /** Where its stdout is shown. */
  shownOn: Writable;
}

/** One word is a shell line, so that `"npm test | tail"` means what it says. */
export function argvOf(words: readonly string[]): readonly string[] {
  return words.length > 1 ? words : ["sh", "-c", words.join("").trim()];
}

/**
 * Runs the user's command as they would: their environment and stdin, no sandbox, no limit, and what it leaves running
 * stays. The bot's own runner allows none of that. An interrupted command has no exit code, whatever it returned.
 */
export async function runOwn(flight: Flight, { argv, cwd, env, tree, shownOn }: OwnCommand): Promise<Receipt> {
  const { store, outbound } = flight;
  const file = store.evidence.pathFor(flight.id, `${flight.clock()}-${randomBytes(2).toString("hex")}.txt`);
  const output = keepOutput(file, sizeLimits(flight.config).storedBytes, outbound.redact);
  const started = performance.now();
  // Through the shell, a missing program is exit 127 with the usual message.
  const child = execa("/bin/sh", ["-c", 'exec "$@"', "nightshift", ...argv], {
    ...{ cwd, env, extendEnv: false, buffer: false, reject: false, forceKillAfterDelay: false },
    stdin: "inherit",
  });
  const readers = [child.stdout, child.stderr].map((stream) => {
    const reader = readLines(output.add, () => output.add(Buffer.from("[a very long line was dropped]\n")));
    stream.on("data", (chunk: Buffer) => {
      reader.push(chunk);
      (stream === child.stdout ? shownOn : process.stderr).write(chunk);
    });
    return reader;
  });
  let interrupted = false;
  const forward = (signal: NodeJS.Signals): void => {
    interrupted = true;
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);

  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  const ms = Math.round(performance.now() - started);
  // A server that it left running would hold the pipes open for ever.
  await Promise.race([child, sleep(2 * SECOND, undefined, { ref: false })]);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  for (const name of SIGNALS) process.off(name, forward);
  for (const reader of readers) reader.end();
  output.close();

  writeFileSync(file, await outbound.scrub(readFileSync(file, "utf8")));
  const exitCode = interrupted ? null : (code ?? 128 + constants.signals[signal]);
  return { name: commandLine(argv), argv, exitCode, ms, tree, output: await store.evidence.seal(file) };
}
