import { createHash } from "node:crypto";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { type Env, findHome, type Home } from "../config/home.ts";
import { usageError } from "../model/errors.ts";
import { type Context, openContext } from "../shift/context.ts";
import { ownCommand, serviceEnvironment } from "./environment.ts";
import {
  forgetInstallation,
  type Installation,
  readInstallation,
  saveInstallation,
  TICK_NAME,
} from "./installation.ts";
import { cron } from "./schedulers/cron.ts";
import { launchd } from "./schedulers/launchd.ts";
import { type Scheduler, type SchedulerName, type Service, schedulerError } from "./schedulers/scheduler.ts";
import { systemd } from "./schedulers/systemd.ts";

/** One of Nightshift's commands, as a service. */
export interface Duty extends Pick<Service, "description" | "everyMinutes"> {
  name: string;
  args: string[];
}

export const TICK = {
  name: TICK_NAME,
  description: "Nightshift: spend quota that is about to expire",
  args: ["run", "--quiet"],
  everyMinutes: 15,
} satisfies Duty;

export interface ServiceManager {
  /** The service as it would be installed from this shell. */
  service: Service;
  /** The named scheduler, or else the best one here. It need not be present. */
  choose(name?: SchedulerName): Promise<Scheduler>;
  /** Also takes the service out of any other scheduler. */
  install(scheduler: Scheduler, now: number): Promise<void>;
  /** Gives the schedulers that had it. */
  uninstall(): Promise<Scheduler[]>;
  /** The schedulers that have it now. */
  holders(): Promise<Scheduler[]>;
  installation(): Installation | undefined;
}

/** `shell` is the user's own environment, without the `env` file. */
export function manageService(duty: Duty, shell: Env): ServiceManager {
  const home = findHome(shell);
  const id = serviceId(duty, home, shell);
  const service: Service = {
    id,
    description: duty.description,
    everyMinutes: duty.everyMinutes,
    argv: [...ownCommand(shell), ...duty.args],
    env: serviceEnvironment(home, shell),
    outputFile: join(dirname(home.log), `${duty.name}.err`),
  };
  const all = { cron: cron(shell), systemd: systemd(shell), launchd: launchd(shell) };
  const holders = (): Promise<Scheduler[]> => keep(Object.values(all), (scheduler) => scheduler.has(id));

  return {
    service,
    holders,
    async choose(name) {
      const unwritable = [...service.argv, ...Object.values(service.env)].find((word) => /\p{Cc}/u.test(word));
      if (unwritable) throw usageError(`${JSON.stringify(unwritable)} has a control character in it`, "Rename it.");
      if (name) return all[name];
      if (process.platform === "darwin") return all.launchd;
      if (!duty.everyMinutes) return all.systemd;
      const present = await keep([all.cron, all.systemd], (scheduler) => scheduler.isPresent());
      const working = await keep(present, async (scheduler) => (await scheduler.obstacle())?.partly !== false);
      const [held] = await keep(working, (scheduler) => scheduler.has(id));
      return held ?? working[0] ?? all.cron;
    },
    async install(scheduler, now) {
      if (!(await scheduler.isPresent())) {
        const remedy = `Install it, or run \`nightshift ${duty.args.join(" ")}\` from a scheduler of your own.`;
        throw schedulerError(`${scheduler.name} is not available to this user`, remedy);
      }
      await scheduler.install(service);
      saveInstallation(home, duty.name, { scheduler: scheduler.name, service, at: now });
      for (const other of await holders()) if (other.name !== scheduler.name) await other.remove(id);
    },
    async uninstall() {
      const found = await holders();
      for (const scheduler of found) await scheduler.remove(id);
      forgetInstallation(home, duty.name);
      return found;
    },
    installation: () => readInstallation(home, duty.name),
  };
}

/** All that the service finds in its environment: the installed one's, or else that of one installed now. */
function schedulerEnvironment(manager: ServiceManager, shell: Env): Env {
  const { scheduler, service } = manager.installation() ?? { scheduler: undefined, service: manager.service };
  const { DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR, TMPDIR } = shell;
  const session = { systemd: { DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR }, launchd: { TMPDIR }, cron: {} };
  const user = shell.LOGNAME ?? shell.USER ?? userInfo().username;
  return { LOGNAME: user, USER: user, ...(scheduler && session[scheduler]), ...service.env };
}

/** The config, store and secrets as a scheduled tick finds them. */
export function openScheduledContext(shell: Env): Context {
  return openContext(schedulerEnvironment(manageService(TICK, shell), shell));
}

/** Each home, and each shard of one, has services of its own. */
function serviceId({ name }: Duty, home: Home, { HOME }: Env): string {
  const mark = createHash("sha256").update(home.database).digest("hex").slice(0, 8);
  return `nightshift-${name}${home.database === findHome({ HOME }).database ? "" : `-${mark}`}`;
}

async function keep<Item>(items: Item[], test: (item: Item) => Promise<boolean>): Promise<Item[]> {
  const verdicts = await Promise.all(items.map(test));
  return items.filter((_, index) => verdicts[index]);
}
