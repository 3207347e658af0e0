import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { resolvePath } from "../config/home.ts";
import { openContext } from "../shift/context.ts";
import type { DefineCommand } from "./command.ts";
import { repoArgument, tickUntilSignalled } from "./run.ts";
import { describeRun } from "./run-view.ts";

export const tryCommand: DefineCommand = (command, terminal) => {
  command.argument("[path]", "a git repository", ".").action(async (path: string) => {
    // Under `npm start`, a relative path is meant from where the user typed it.
    const from = terminal.env.npm_lifecycle_event === "start" ? (terminal.env.INIT_CWD ?? terminal.cwd) : terminal.cwd;
    const repo = repoArgument(resolvePath(path, from), from);
    const context = openContext(terminal.env);
    const result = await tickUntilSignalled(
      context,
      { now: true, dryRun: false, repo, sources: ["catalogue"] },
      terminal,
    );
    for (const { outcome, url } of result.jobs) {
      if (outcome === "report" && url)
        terminal.print(
          `${readFileSync(fileURLToPath(url), "utf8")
            .replace(/<!-- nightshift:.*/, "")
            .trim()}\n`,
        );
    }
    terminal.print(describeRun(result, { dryRun: false, verbose: false }));
    if (context.config.providers.length > 0) return;
    terminal.print(`
To run the tasks that need a model, add a provider to ${context.home.config}:

  providers:
    - kind: claude   # or zai, codex, copilot, budget

and put its credential in ${context.home.envFile}. config.example.yaml explains each kind.`);
  });
};
