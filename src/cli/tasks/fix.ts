import { openContext } from "../../shift/context.ts";
import { FIX_SOURCE, fixTask } from "../../sources/catalogue/findings/fix-name.ts";
import type { DefineCommand } from "../command.ts";
import { repoArgument, tickUntilSignalled } from "../run.ts";
import { describeRun } from "../run-view.ts";

export const fixCommand: DefineCommand = (command, terminal) => {
  command
    .argument("<id>", "the finding's id, shown after its title")
    .option("--repo <repo>", "where to look: OWNER/NAME or a path")
    .option("--json", "print JSON")
    .action(async (id: string, options: { repo?: string; json?: boolean }) => {
      const repo = options.repo === undefined ? undefined : repoArgument(options.repo, terminal.cwd);
      const task = fixTask(id.replace(/[\s`()]/g, "").toLowerCase());
      const order = { now: true, dryRun: false, repo, task, sources: [FIX_SOURCE] };
      const result = await tickUntilSignalled(openContext(terminal.env), order, terminal);
      if (options.json) terminal.printJson(result);
      else terminal.print(describeRun(result, { dryRun: false, verbose: false }));
    });
};
