import { join } from "node:path";
import { Argument } from "commander";
import { watchedRepos } from "../../config/load.ts";
import { NightshiftError, usageError } from "../../model/errors.ts";
import { count } from "../../model/words.ts";
import type { Duty } from "../../setup/service.ts";
import { type Context, openContext } from "../../shift/context.ts";
import { WATCH_KEY } from "../../shift/steering.ts";
import { tryLock } from "../../store/lock.ts";
import type { DefineCommand, Terminal } from "../command.ts";
import { abortOnSignals } from "../run.ts";
import { describeRun } from "../run-view.ts";
import { watch } from "./watch-loop.ts";

const WATCH: Duty = { name: "watch", description: "Nightshift: serve labelled issues", args: ["watch", "--quiet"] };

export const watchCommand: DefineCommand = (command, terminal) => {
  command
    .addArgument(new Argument("[action]", "run it as a user service, or end that").choices(["start", "stop"]))
    .option("--quiet", "print only failures")
    .action(async (action: "start" | "stop" | undefined, { quiet }: { quiet?: boolean }) => {
      if (action === "stop") return stopService(terminal);
      const context = openContext(terminal.env);
      // A service that exited here would only be started again, and it notices the next `add` by itself.
      if (watchedRepos(context.config).length === 0 && (action || !quiet))
        throw usageError("No repo is watched", "Add one with `nightshift add OWNER/NAME`.");
      return action ? startService(context, terminal) : watchHere(context, terminal, quiet === true);
    });
};

async function watchHere(context: Context, terminal: Terminal, quiet: boolean): Promise<void> {
  const { home, store, config } = context;
  const lock = tryLock(join(home.dir, "watch.lock"));
  if (!lock) {
    const cause = `\`nightshift watch\` is running already, as process ${store.state.get(WATCH_KEY)}`;
    throw new NightshiftError({
      code: "watching",
      reach: "setup",
      cause,
      remedy: "`nightshift watch stop` ends the service.",
    });
  }
  const signal = abortOnSignals();
  store.state.set(WATCH_KEY, process.pid);
  if (!quiet) terminal.print(`Watching ${count(watchedRepos(config).length, "repo")} every ${config.interval} s.`);
  // A trouble that lasts is said once, not on every poll.
  let said = new Set<string>();
  for await (const result of watch(context, terminal.env, signal)) {
    const troubles = signal.aborted ? [] : [...result.warnings, ...result.failures];
    for (const line of troubles) if (!said.has(line)) terminal.warn(`nightshift: ${line}`);
    said = new Set(troubles);
    if (!quiet && result.jobs.length > 0) terminal.print(describeRun(result, { dryRun: false, verbose: false }));
  }
  store.state.remove(WATCH_KEY);
  lock.release();
}

async function startService({ clock }: Context, terminal: Terminal): Promise<void> {
  const [{ examine, isHealthy }, { describeDiagnoses }, { manageService }] = await Promise.all([
    import("../../setup/doctor/index.ts"),
    import("../setup/doctor.ts"),
    import("../../setup/service.ts"),
  ]);
  const checks = await examine(terminal.env);
  if (!isHealthy(checks)) {
    terminal.warn(
      describeDiagnoses(
        checks.filter(({ status }) => status === "fail"),
        false,
      ),
    );
    const cause = "The service was not started, since `nightshift doctor` fails";
    throw new NightshiftError({
      code: "doctor",
      reach: "setup",
      cause,
      remedy: "Mend the above, then start it again.",
    });
  }
  const manager = manageService(WATCH, terminal.env);
  const scheduler = await manager.choose();
  await manager.install(scheduler, clock());
  terminal.print(
    `Watching, as the ${scheduler.name} service ${manager.service.id}. \`nightshift watch stop\` ends it.`,
  );
  const obstacle = await scheduler.obstacle();
  if (obstacle) terminal.warn(`nightshift: ${obstacle.cause}. ${obstacle.remedy}`);
}

async function stopService(terminal: Terminal): Promise<void> {
  const { manageService } = await import("../../setup/service.ts");
  const holders = await manageService(WATCH, terminal.env).uninstall();
  terminal.print(
    holders.length > 0
      ? "Stopped the service. Unfinished jobs go on at the next `nightshift run` or `nightshift watch`."
      : "The service is not installed.",
  );
}
