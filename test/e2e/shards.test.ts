import { describe, expect, onTestFinished, test } from "vitest";
import { openAccounts } from "../../src/quota/account.ts";
import { spendable } from "../../src/quota/verdict.ts";
import { openContext } from "../../src/shift/context.ts";
import { createBot } from "../support/bot.ts";
import { startGitea } from "../support/gitea.ts";
import { parts } from "../support/parts.ts";
import { startQuotaServer } from "../support/quota-server.ts";
import { SUM_PROJECT, scriptedProvider } from "../support/scripted-agent.ts";
import { forgeScene } from "../support/site.ts";

const SHARDS = ["0/3", "1/3", "2/3"];
const NAMES = ["a", "b", "c", "d", "e", "f"].map((name) => `octocat/${name}`);
const ONE_TASK = { enabled_tasks: ["code-quality"], install: [], checks: ["true"], tasks_per_run: 9, min_size_kb: 0 };

describe.skipIf(!parts.bwrap)("three shards", () => {
  test.skipIf(!parts.gitea)("serve every repo on one Gitea, and nothing twice", async () => {
    const site = await startGitea();
    onTestFinished(site.stop);
    await Promise.all(NAMES.map((name) => site.addRepo(name, { files: SUM_PROJECT })));
    const machines = [0, 1, 2].map((index) => {
      const bot = createBot({ env: { ...site.env, JOB_COMPLETION_INDEX: String(index) } });
      const forge = { kind: "gitea", api_url: site.apiUrl };
      bot.configure({ ...ONE_TASK, max_open_prs: 18, owners: "octocat", forge, providers: scriptedProvider(bot.dir) });
      return bot;
    });
    const tick = () => Promise.all(machines.map(async (bot) => (await bot.json("run", "--shard", "3")).jobs));

    const first = await tick();
    expect(
      first
        .flat()
        .map(({ repo, outcome }) => `${repo} ${outcome}`)
        .sort(),
    ).toEqual(NAMES.map((name) => `${name} pr`));
    expect(first.filter((jobs) => jobs.length > 0).length).toBeGreaterThan(1);
    expect((await tick()).flat()).toEqual([]);
    for (const name of NAMES) expect(await site.owner.items(name)).toHaveLength(1);
  });

  async function planned(config: object) {
    const { bot, site, configure } = await forgeScene();
    site.addRepos("octocat", 25);
    configure({ ...ONE_TASK, ...config });
    const jobs = async (...args: string[]) => (await bot.json("dry-run", ...args)).jobs.length;
    const parts = await Promise.all(SHARDS.map((shard) => jobs("--shard", shard)));
    return { whole: await jobs(), together: parts.reduce((sum, part) => sum + part) };
  }

  test("share the overall caps", async () => {
    expect(await planned({ max_open_prs: 4 })).toEqual({ whole: 4, together: 4 });
  });

  test("share a subscription's allowance", async () => {
    const quota = await startQuotaServer();
    const config = { providers: { kind: "zai", api_url: quota.url } };
    const allowance = async (NIGHTSHIFT_SHARD: string) => {
      const { env } = createBot({ config, env: { GLM_API_KEY: "dummy-key", NIGHTSHIFT_SHARD } });
      return spendable(await openAccounts(openContext(env))[0].ask("surplus", { stepTokens: 50_000 }));
    };
    const [whole, ...parts] = await Promise.all(["", ...SHARDS].map(allowance));
    expect(Math.min(...parts)).toBeGreaterThan(0);
    expect(parts.reduce((sum, part) => sum + part)).toBeLessThanOrEqual(whole + 1);
    expect(whole).toBeLessThan(Infinity);
  });

  test("share a budget", async () => {
    const providers = { kind: "budget", tokens_per_day: 900_000, agent: { command: "true" } };
    expect(await planned({ providers })).toEqual({ whole: 6, together: 6 });
  });
});
