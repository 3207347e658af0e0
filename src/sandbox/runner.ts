import { once } from "node:events";
import type { Server } from "node:net";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describeError, NightshiftError } from "../model/errors.ts";
import { type Clock, SECOND } from "../model/time.ts";
import { type LineReader, readLines } from "./lines.ts";
import { keepOutput, type Output, type Redact } from "./output.ts";
import { trackTree } from "./process-tree.ts";
import type { HostRequest, ProcessLimits, ProcessResult } from "./sandbox.ts";

const CHECK_EVERY_MS = 200;
/** A gap this long between two checks means that the machine slept, and what was known of the quota is stale. */
const SLEEP_MS = 30 * SECOND;
const DROPPED_NOTE = Buffer.from("[a line of more than 8 MB was dropped]\n");

/**
 * Leaves a watcher in the process group, reading a pipe that only we hold open. However we die, the pipe closes
 * and the watcher kills the group.
 */
const LIFELINE = '( (trap "" INT TERM HUP; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 4<&- & ); exec "$@" 3<&-';

export interface RunOptions {
  redact: Redact;
  clock: Clock;
  /** Opens Node's message channel as descriptor 4, and receives the listening sockets that are sent over it. */
  onListener?: (message: unknown, listener: Server) => void;
}

type Ending = Pick<ProcessResult, "end" | "exitCode">;

/** The one place where a process is started. `request.env` is its whole environment. */
export async function runProcess(request: HostRequest, options: RunOptions): Promise<ProcessResult> {
  const startedAt = performance.now();
  const output = keepOutput(request.outputFile, request.limits.storedBytes, options.redact);
  try {
    const ending = request.signal?.aborted ? cutShort("aborted") : await supervise(request, options, output);
    return { ...ending, ms: Math.round(performance.now() - startedAt), tail: output.tail(), refusedHosts: [] };
  } finally {
    output.close();
  }
}

async function supervise(request: HostRequest, options: RunOptions, output: Output): Promise<Ending> {
  const child = execa("/bin/sh", ["-c", LIFELINE, "nightshift", ...request.argv], {
    cwd: request.cwd,
    env: request.env ?? {},
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    ipc: options.onListener !== undefined,
    serialization: "json",
  });
  if (child.pid === undefined) throw notStarted(request, (await child).cause);
  if (options.onListener) child.on("message", options.onListener);

  const tree = trackTree(child.pid);
  const over = new AbortController();
  let verdict: Ending | undefined;
  let failure: { error: unknown } | undefined;
  const cut = (end: Ending["end"] | undefined): void => {
    if (end === undefined) return;
    verdict ??= cutShort(end);
    over.abort();
  };
  // A throw inside an event handler would otherwise take the whole program down.
  const guarded = (action: () => void): void => {
    try {
      action();
    } catch (error) {
      failure ??= { error };
      cut("aborted");
    }
  };

  const timeouts = watchTime(request.limits, options.clock);
  const write = (text: string): void => void child.stdin.write(text);
  const tell = (run: Buffer): void => {
    if (!request.onLine || verdict) return;
    for (const line of run
      .toString()
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)) {
      if (!verdict && request.onLine(line, write) === "stop") cut("stopped");
    }
  };
  const follow = (stream: Readable, onRun?: (run: Buffer) => void): LineReader => {
    const keep = (run: Buffer): void => {
      output.add(run);
      onRun?.(run);
    };
    const reader = readLines(keep, () => output.add(DROPPED_NOTE));
    stream.on("data", (chunk: Buffer) => {
      timeouts.sawOutput();
      guarded(() => reader.push(chunk));
    });
    return reader;
  };
  const readers = [follow(child.stdout, tell), follow(child.stderr)];

  child.stdin.on("error", () => {}); // A program need not read its input.
  write(request.stdin ?? "");
  if (!request.keepStdinOpen) child.stdin.end();

  const check = (): void =>
    cut(timeouts.breach() ?? (tree.residentBytes() > request.limits.memoryBytes ? "memory" : undefined));
  const checks = setInterval(guarded, CHECK_EVERY_MS, check);
  const abort = (): void => cut("aborted");
  request.signal?.addEventListener("abort", abort);
  child.once("exit", () => over.abort());
  await once(over.signal, "abort");
  clearInterval(checks);
  request.signal?.removeEventListener("abort", abort);

  await tree.kill();
  // Outside a PID namespace, a daemon that was never seen could hold the pipes open for ever.
  await Promise.race([child, sleep(2 * SECOND, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  for (const reader of readers) guarded(() => reader.end());
  if (failure) throw failure.error;
  return (
    verdict ?? { end: "exited", exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"] }
  );
}

function watchTime(limits: ProcessLimits, clock: Clock): { sawOutput(): void; breach(): Ending["end"] | undefined } {
  const startedAt = performance.now();
  let outputAt: number | undefined;
  let checkedAt = clock();
  return {
    sawOutput(): void {
      outputAt = performance.now();
    },
    breach(): Ending["end"] | undefined {
      const before = checkedAt;
      checkedAt = clock();
      if (Math.abs(checkedAt - before) > SLEEP_MS) return "aborted";
      const isPast = (since: number, limit = Infinity): boolean => performance.now() - since > limit;
      if (isPast(startedAt, limits.totalMs)) return "timeout";
      if (outputAt === undefined && limits.firstOutputMs !== undefined) {
        return isPast(startedAt, limits.firstOutputMs) ? "no-first-output" : undefined;
      }
      return isPast(outputAt ?? startedAt, limits.idleMs) ? "idle" : undefined;
    },
  };
}

function cutShort(end: Ending["end"]): Ending {
  return { end, exitCode: null };
}

function notStarted(request: HostRequest, reason: unknown): NightshiftError {
  return new NightshiftError({
    code: "not-started",
    reach: "job",
    cause: `A command could not start in ${request.cwd}: ${describeError(reason)}`,
    remedy: "Check that the folder exists, and that the command is not too long for the system.",
  });
}
