import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { resolvePath } from "../config/home.ts";
import { isLocalName, parseRepoName } from "../config/repo-name.ts";
import { NightshiftError, usageError } from "../model/errors.ts";
import { type Context, openContext } from "../shift/context.ts";
import type { RunResult } from "../shift/result.ts";
import { runTick } from "../shift/tick.ts";
import type { Order } from "../sources/source.ts";
import type { DefineCommand, Terminal } from "./command.ts";
import { withProgress } from "./jobs/progress.ts";
import { describeRun } from "./run-view.ts";

interface Options {
  dryRun?: boolean;
  now?: boolean;
  repo?: string;
  task?: string;
  plans?: boolean;
  shard?: string;
  json?: boolean;
  quiet?: boolean;
  verbose?: boolean;
}

export const runCommand: DefineCommand = (command, terminal) => {
  withOptions(command)
    .option("--dry-run", "print the plan with its reasons, and change nothing")
    .option("--quiet", "print only failures")
    .action((options: Options) => run(options, terminal));
};

export const dryRunCommand: DefineCommand = (command, terminal) => {
  withOptions(command).action((options: Options) => run({ ...options, dryRun: true }, terminal));
};

function withOptions(command: Command): Command {
  return command
    .option("--now", "run whatever the burn timing, the reserve and the cooldowns say")
    .option("--repo <repo>", "only this repo: OWNER/NAME or a path")
    .option("--task <id>", "only this task")
    .option("--plans", "only approved plans and audits")
    .option("--shard <i/n>", "only the repos of this shard, with its part of the quota and the caps")
    .option("-v, --verbose", "list all that was passed over, with the reasons")
    .option("--json", "print JSON");
}

async function run(options: Options, terminal: Terminal): Promise<void> {
  const repo = options.repo === undefined ? undefined : repoArgument(options.repo, terminal.cwd);
  const order: Order = { now: options.now === true, dryRun: options.dryRun === true, repo, task: options.task };
  if (options.plans) order.sources = ["queue", "audit"];
  const context = openContext({ ...terminal.env, NIGHTSHIFT_SHARD: options.shard ?? terminal.env.NIGHTSHIFT_SHARD });
  const interactive = terminal.interactive && !options.quiet;
  const result = await tickUntilSignalled(context, order, { ...terminal, interactive });
  if (options.json) terminal.printJson(result);
  else if (!options.quiet)
    terminal.print(describeRun(result, { dryRun: order.dryRun, verbose: options.verbose === true }));
  else
    for (const { outcome, repo, task, reason } of result.jobs)
      if (outcome === "error") terminal.warn(`nightshift: ${task} on ${repo}: ${reason}`);
}

/** Runs a tick that parks its jobs on a signal, and reports its failures. */
export async function tickUntilSignalled(context: Context, order: Order, terminal: Terminal): Promise<RunResult> {
  const tick = runTick(context, order, order.dryRun ? new AbortController().signal : abortOnSignals());
  const isWatched = terminal.interactive && terminal.env.TERM !== "dumb" && !order.dryRun;
  const result = await (isWatched ? withProgress(tick, context, process.stdout) : tick);
  for (const line of [...result.warnings, ...result.failures]) terminal.warn(`nightshift: ${line}`);
  if (result.failures.length > 0) terminal.fail();
  return result;
}

export function abortOnSignals(): AbortSignal {
  const interruption = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    const reason = new NightshiftError({
      code: "signal",
      reach: "passing",
      cause: `Stopped by ${signal}`,
      remedy: "The next run goes on from here.",
    });
    process.once(signal, () => interruption.abort(reason));
  }
  return interruption.signal;
}

/** A repo on the command line. A name that is also a repo's folder here means that folder. */
export function repoArgument(typed: string, cwd: string): string {
  const path = resolvePath(typed, cwd);
  const name = existsSync(join(path, ".git")) ? path : (parseRepoName(typed.trim(), cwd) ?? path);
  if (!isLocalName(name)) return name;
  if (!typed || !existsSync(name))
    throw usageError(`There is no repo at "${typed}"`, "Give OWNER/NAME, or the path of a git repository.");
  return realpathSync(name);
}
