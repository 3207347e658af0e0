import { existsSync, realpathSync } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { findHome, resolvePath } from "../../config/home.ts";
import { parseRepoName } from "../../config/repo-name.ts";
import type { Outcome } from "../../model/job.ts";
import { OUTCOMES } from "../../report/outcomes.ts";
import { liveJob } from "../../report/status.ts";
import { heldSince } from "../../store/lock.ts";
import { openStore, type Store } from "../../store/store.ts";
import type { DefineCommand } from "../command.ts";
import { parseSince, SINCE_HELP } from "../morning/since.ts";
import { historyTable, withIsoTimes } from "./job-view.ts";

interface Options {
  repo?: string;
  task?: string;
  source?: string;
  outcome?: Outcome;
  since?: string;
  limit: number;
  json?: boolean;
}

export const historyCommand: DefineCommand = (command, terminal) => {
  const outcomes = Object.keys(OUTCOMES).filter((name) => name !== "running" && name !== "planned");
  command
    .option("--repo <repo>", "only this repo: OWNER/NAME or a path")
    .option("--task <id>", "only this task")
    .option("--source <name>", "only jobs from this source, such as catalogue")
    .addOption(new Option("--outcome <outcome>", "only this outcome").choices(outcomes))
    .option("--since <when>", SINCE_HELP)
    .option("-n, --limit <count>", "the most jobs to list", wholeNumber, 20)
    .option("--json", "print JSON")
    .action(({ json, limit, outcome, ...typed }: Options) => {
      const home = findHome(terminal.env);
      const store = openStore(home, Date.now);
      const shiftSince = heldSince(home.lock);
      const found = store.jobs.list({
        outcome,
        limit: limit + 1,
        task: typed.task?.trim().toLowerCase(),
        source: typed.source?.trim().toLowerCase(),
        repo: typed.repo === undefined ? undefined : storedName(typed.repo.trim(), terminal.cwd, store),
        since: typed.since === undefined ? undefined : parseSince(typed.since, Date.now()),
      });
      const jobs = found.slice(0, limit).map((job) => liveJob(job, shiftSince));
      if (json) return terminal.printJson(withIsoTimes(jobs));
      terminal.print(jobs.length > 0 ? historyTable(jobs) : "No job was found.");
      if (found.length > limit) terminal.warn("There are more: raise --limit.");
    });
};

/** A repo that is gone still has a history, so the store decides what the name means. */
function storedName(typed: string, cwd: string, { jobs }: Store): string {
  const path = resolvePath(typed, cwd);
  const folder = existsSync(path) ? realpathSync(path) : path;
  return jobs.lastServed(folder) > 0 ? folder : (parseRepoName(typed, cwd) ?? folder);
}

export function wholeNumber(typed: string): number {
  if (!/^\d{1,9}$/.test(typed) || Number(typed) === 0) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(typed);
}
