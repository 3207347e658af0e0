import { findHome } from "../../config/home.ts";
import { count, formatTokens } from "../../model/words.ts";
import { localDateTime } from "../../report/calendar.ts";
import { gatherStats, type Spending, type Tally } from "../../report/stats.ts";
import { shortLine } from "../../report/text.ts";
import { openStore } from "../../store/store.ts";
import type { DefineCommand } from "../command.ts";
import { parseSince, SINCE_HELP } from "../morning/since.ts";
import { table } from "../table.ts";
import { withIsoTimes } from "./job-view.ts";

export const statsCommand: DefineCommand = (command, terminal) => {
  command
    .option("--since <when>", SINCE_HELP, "30d")
    .option("--json", "print JSON")
    .action((options: { since: string; json?: boolean }) => {
      const store = openStore(findHome(terminal.env), Date.now);
      const since = parseSince(options.since, Date.now());
      const stats = gatherStats(store, since);
      if (options.json) return terminal.printJson(withIsoTimes({ since, ...stats }));

      const spending = stats.quota.map(describeSpending);
      terminal.print([`${count(stats.total.jobs, "job")} since ${localDateTime(since)}`, ...spending].join("\n"));
      if (stats.total.jobs === 0) return;
      const header = (name: string): string[] => [
        name,
        "JOBS",
        "TOKENS",
        "PRS",
        "MERGED",
        "CLOSED",
        "MERGE RATE",
        "TOKENS PER MERGE",
      ];
      const byTask = stats.byTask.map((tally) => row(tally.task, tally));
      const byRepo = stats.byRepo.map((tally) => row(tally.repo, tally));
      terminal.print(
        `\n${table([header("TASK"), ...byTask, [], header("REPO"), ...byRepo, [], row("All", stats.total)])}`,
      );
    });
};

function describeSpending({ provider, tokens, window }: Spending): string {
  const spent = `${formatTokens(tokens)} tokens`;
  if (!window) return `${provider}: spent ${spent}`;
  const { name, rescuedPercent, expiredPercent } = window;
  return `${provider}: rescued ${rescuedPercent}% of a ${name} window (${spent}); ${expiredPercent}% expired unused`;
}

function row(name: string, { jobs, tokens, offered, merged, closed, mergeRate, tokensPerMerge }: Tally): unknown[] {
  return [
    ...[shortLine(name, 140), jobs, formatTokens(tokens), offered, merged, closed],
    mergeRate === null ? "-" : `${Math.round(mergeRate * 100)}%`,
    tokensPerMerge === null ? "-" : formatTokens(tokensPerMerge),
  ];
}
