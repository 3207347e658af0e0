import type { Home } from "../config/home.ts";
import { outsideSchedule } from "../config/schedule.ts";
import { describeError, usageError } from "../model/errors.ts";
import { type Account, openAccounts } from "../quota/account.ts";
import { type Context, openContext } from "../shift/context.ts";
import { hasRunningJobs, measureLoad } from "../shift/load.ts";
import type { DefineCommand } from "./command.ts";
import { checkLine, describeQuota, type Standing, standingOf, toJson } from "./quota-view.ts";

interface Options {
  check?: boolean;
  json?: boolean;
  unblock?: string;
}

export const quotaCommand: DefineCommand = (command, terminal) => {
  command
    .option("--check", "print one line that starts with RUN: or SKIP:")
    .option("--json", "print JSON")
    .option("--unblock <name>", "let a provider run again after a fair-use refusal or an account mismatch")
    .action(async (options: Options) => {
      const context = openContext(terminal.env);
      const { home, store, clock } = context;
      const besideShift = hasRunningJobs(store);
      const accounts = openAccounts({ ...context, besideShift });
      if (options.unblock !== undefined) terminal.warn(unblock(accounts, options.unblock));

      const standings = await Promise.all(accounts.map((account) => readStanding(account, context)));
      if (options.json) terminal.printJson(toJson(standings));
      else if (standings.length === 0) terminal.print(`${options.check ? "SKIP: " : ""}${howToAddOne(home)}`);
      else if (options.check) terminal.print(checkLine(standings));
      else terminal.print(describeQuota(standings, { now: clock(), styled: terminal.colour }));

      for (const { name, verdict } of standings) {
        if (!verdict.needsUser) continue;
        terminal.fail();
        if (options.json || options.check) terminal.warn(`nightshift: ${name}: ${describeError(verdict.needsUser)}`);
      }
    });
};

async function readStanding(account: Account, { config, store, clock }: Context): Promise<Standing> {
  const verdict = await account.ask("surplus", measureLoad(store, config));
  return standingOf(account, verdict, outsideSchedule(config.schedule, clock()));
}

function unblock(accounts: readonly Account[], name: string): string {
  const account = accounts.find((candidate) => candidate.name === name);
  if (!account) {
    const names = accounts.map((candidate) => candidate.name).join(", ");
    throw usageError(`No provider is named "${name}"`, `The config has ${names || "none"}.`);
  }
  return account.unblock() ? `${name} is unblocked.` : `${name} has no block that waits for you.`;
}

function howToAddOne(home: Home): string {
  return `No provider is configured. Add one to ${home.config}, such as \`providers: [claude]\`; the kinds are zai, claude, codex, copilot and budget.`;
}
