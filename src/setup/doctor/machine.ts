import { statfsSync } from "node:fs";
import { formatDuration, HOUR } from "../../model/time.ts";
import { LAST_TICK_KEY, type TickRecord } from "../../report/last-tick.ts";
import { createGit } from "../../workspace/git.ts";
import { shellOnlyTools } from "../environment.ts";
import { ask } from "../schedulers/scheduler.ts";
import { TICK } from "../service.ts";
import { type Check, diagnose, failure, warning } from "./check.ts";

const GIGABYTE = 1024 ** 3;
const OLDEST_NODE = "20.19";
const REINSTALL = "Run `nightshift install` again.";

/** Starts what the schedule starts, which an upgrade may have moved. */
export const checkNode: Check = ({ schedule, env }) =>
  diagnose("node", async () => {
    const [node = "", program = ""] = (schedule.installation() ?? schedule).service.argv;
    const started = await ask(env, [node, program, "--version"]);
    if (!started.ok) return failure(`${node} ${program} does not start`, REINSTALL);
    const version = (await ask(env, [node, "--version"])).stdout.toString().trim().slice(1);
    return version.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0
      ? failure(`${version} is older than ${OLDEST_NODE}`, `Upgrade Node. ${REINSTALL}`)
      : `${version} at ${node}`;
  });

export const checkPath: Check = ({ shell, env }) =>
  diagnose("path", async () => {
    const missing = shellOnlyTools(shell, env);
    return missing.length > 0
      ? warning(`The schedule's PATH lacks ${missing.join(", ")}, which your shell finds`, REINSTALL)
      : "It finds the same agent CLIs and toolchains as your shell";
  });

export const checkGit: Check = ({ env }) =>
  diagnose("git", async () => (await createGit(env).text(["--version"])).replace("git version ", ""));

export const checkSandbox: Check = ({ sandbox }) =>
  diagnose("sandbox", async () => {
    await sandbox.ensureWorking();
    return "A trial command ran in it";
  });

export const checkDisk: Check = ({ home }) =>
  diagnose("disk", async () => {
    const { bavail, bsize } = statfsSync(home.dir);
    const free = (bavail * bsize) / GIGABYTE;
    const detail = `${free.toFixed(1)} GB free for ${home.dir}`;
    const remedy = "Checkouts and their dependencies need room. Free some, or move NIGHTSHIFT_HOME.";
    return free >= 2 ? detail : (free < 0.2 ? failure : warning)(detail, remedy);
  });

export const checkSchedule: Check = ({ schedule, store, clock }) =>
  diagnose("schedule", async () => {
    const [scheduler] = await schedule.holders();
    const installation = schedule.installation();
    if (!scheduler && installation) return failure(`${installation.scheduler} no longer has the entry`, REINSTALL);
    if (!scheduler) return warning("Not installed, so nothing runs by itself", "Run `nightshift install`.");
    const obstacle = await scheduler.obstacle();
    if (obstacle) return (obstacle.partly ? warning : failure)(obstacle.cause, obstacle.remedy);

    const last = store.state.get<TickRecord>(LAST_TICK_KEY)?.at;
    const silence = clock() - Math.max(last ?? 0, installation?.at ?? clock());
    const isWorking = store.jobs.unfinished().some(({ updatedAt }) => clock() - updatedAt < HOUR);
    if (silence > HOUR && !isWorking) {
      const remedy = `Unless the machine was asleep, look in ${scheduler.name}'s log.`;
      return warning(`No tick has ended for ${formatDuration(silence)}`, remedy);
    }
    const tick = last ? `the last tick ended ${formatDuration(clock() - last)} ago` : "no tick yet";
    return `Every ${TICK.everyMinutes} minutes through ${scheduler.name}; ${tick}`;
  });
