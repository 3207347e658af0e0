import { join } from "node:path";
import { test } from "vitest";
import { createBot } from "../support/bot.ts";
import { git, makeRepo } from "../support/git.ts";
import { scriptedProvider, SUM_PROJECT } from "../support/scripted-agent.ts";
import { execSync } from "node:child_process";
test("smoke", async () => {
  const bot = createBot();
  const repo = makeRepo(join(bot.dir, "app"), SUM_PROJECT);
  bot.configure({ providers: [scriptedProvider(bot.dir)], repos: [repo] });
  for (const args of [["dry-run"],["run","--now","--task","code-quality"],["run","--now","--task","edge-case-enum"],["run"],["verify"]]) {
    const t=Date.now(); const r = await bot.run(...args); console.log(args, r.exitCode, Date.now()-t, r.stdout, r.stderr);
  }
  console.log(git(repo,"log","--all","--stat"), execSync(`tail -n+1 ${bot.home}/reports/*`).toString());
});
