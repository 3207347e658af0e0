import { Option } from "commander";
import type { Env } from "../../config/home.ts";
import type { SchedulerName } from "../../setup/schedulers/scheduler.ts";
import { manageService, openScheduledContext, TICK } from "../../setup/service.ts";
import { shellOnlyVariables } from "../../setup/variables.ts";
import { openContext } from "../../shift/context.ts";
import type { DefineCommand } from "../command.ts";

export const installCommand: DefineCommand = (command, terminal) => {
  command
    .option("--print", "print the entry, and install nothing")
    .addOption(
      new Option("--scheduler <name>", "the default is the best one here").choices(["cron", "systemd", "launchd"]),
    )
    .action(async (options: { print?: boolean; scheduler?: SchedulerName }) => {
      if (options.print) {
        const manager = manageService(TICK, terminal.env);
        const definitions = (await manager.choose(options.scheduler)).define(manager.service);
        // Only a comment in front keeps XML from being XML.
        const texts = definitions.map(({ path, text }) => (definitions.length > 1 ? `# ${path}\n${text}` : text));
        return terminal.print(texts.join("\n").trimEnd());
      }
      const { summary, warnings } = await installSchedule(terminal.env, options.scheduler);
      terminal.print(`${summary} \`nightshift doctor\` checks it.`);
      for (const warning of warnings) terminal.warn(`nightshift: ${warning}`);
    });
};

export const uninstallCommand: DefineCommand = (command, terminal) => {
  command.action(async () => {
    const names = (await manageService(TICK, terminal.env).uninstall()).map(({ name }) => name);
    terminal.print(
      names.length > 0
        ? `Removed the schedule from ${names.join(" and ")}. Your config, secrets and history are kept.`
        : "No schedule is installed.",
    );
  });
};

export async function installSchedule(
  shell: Env,
  name?: SchedulerName,
): Promise<{ summary: string; warnings: string[] }> {
  const { config, home, clock } = openContext(shell);
  const manager = manageService(TICK, shell);
  const scheduler = await manager.choose(name);
  await manager.install(scheduler, clock());
  const obstacle = await scheduler.obstacle();
  const missing = shellOnlyVariables(config, shell, openScheduledContext(shell).env);
  return {
    summary: `Scheduled a tick every ${TICK.everyMinutes} minutes through ${scheduler.name}.`,
    warnings: [
      ...(obstacle ? [`${obstacle.cause}. ${obstacle.remedy}`] : []),
      ...missing.map((variable) => `${variable} is set only in your shell. Put it in ${home.envFile}.`),
    ],
  };
}
