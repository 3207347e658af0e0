import { expect, it } from "vitest";
import { openAccounts } from "../../src/quota/account.ts";
import { openContext } from "../../src/shift/context.ts";
import { sample } from "../quota/samples.ts";
import { createBot } from "../support/bot.ts";
import { startQuotaServer, type Windows } from "../support/quota-server.ts";
import { writeFiles } from "../support/temp.ts";

const BUDGET = { kind: "budget", tokens_per_day: 2_000_000, agent: { command: ["true"] } };

async function zaiBot(windows?: Windows, config = {}) {
  const server = await startQuotaServer({ windows });
  const provider = { kind: "zai", api_url: server.url };
  const bot = createBot({ config: { providers: [provider], ...config } });
  writeFiles(bot.home, { env: "GLM_API_KEY=dummy\n" });
  return { bot, server, provider };
}

it("says RUN or SKIP on one line, from a fresh reading each time", async () => {
  const { bot, server } = await zaiBot();
  expect(await bot.run("quota", "--check")).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^RUN: .+$/) });
  server.set({ fiveHour: { usedPercent: 100, resetsIn: 40 } });
  expect(await bot.run("quota", "--check")).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^SKIP: .+$/) });
  expect(server.requests).toHaveLength(2);
});

it("prints every provider as JSON, and one that is down hides no other", async () => {
  const { bot, provider } = await zaiBot({ fiveHour: { usedPercent: 0 }, weekly: { usedPercent: 100, resetsIn: 900 } });
  const down = await startQuotaServer();
  down.reply({ status: 502 });
  bot.configure({ providers: [provider, { ...provider, name: "work", api_url: down.url }, BUDGET] });
  expect((await bot.json("quota")).providers).toMatchObject([
    {
      name: "zai",
      decision: "skip",
      windows: [
        { minutes: 300, usedPercent: 0, resetsAt: null },
        { minutes: 10080, usedPercent: 100, resetsAt: expect.stringMatching(/^\d{4}-.+Z$/) },
      ],
    },
    { name: "work", decision: "skip", reason: "Z.ai answered HTTP 502.", windows: [] },
    { name: "budget", decision: "run", windows: [{ minutes: 1440, usedPercent: 0 }] },
  ]);
});

it("draws plain bars when piped", async () => {
  const { bot } = await zaiBot({ fiveHour: { usedPercent: 0 }, weekly: { usedPercent: 50, resetsIn: 3000 } });
  const { stdout } = await bot.run("quota");
  expect(stdout).toMatch(/^zai \(read \d+ s ago\)\n {2}5 h +\[[=+.]{24}\] +0% used, not started\n/);
  expect(stdout).toMatch(/weekly +\[#{12}[=+.]{12}\] +50% used, resets in 2 d 2 h/);
  expect(stdout).toContain("Next burn: ");
  expect(stdout).toMatch(/^[\n -~]+$/);
});

it("exits 1 with the remedy when the key is bad", async () => {
  const { bot, server } = await zaiBot();
  server.reply({ body: sample("zai/error-in-200-bad-key") });
  expect(await bot.run("quota", "--check")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/^SKIP: zai: Z.ai refused the key.+$/),
    stderr: expect.stringContaining("env file"),
  });
});

it("skips outside the schedule's hours", async () => {
  const { bot } = await zaiBot(undefined, { schedule: `* ${(new Date().getUTCHours() + 12) % 24} * * *` });
  expect((await bot.run("quota", "--check")).stdout).toMatch(/^SKIP: .*outside the hours/);
});

it("says how to add a provider when there is none", async () => {
  const bot = createBot();
  expect(await bot.run("quota", "--check")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^SKIP: No provider.*config\.yaml.*$/),
  });
  expect(await bot.json("quota")).toEqual({ providers: [] });
});

it("stays stopped after a fair-use refusal until it is unblocked by name", async () => {
  const { bot } = await zaiBot();
  const [account] = openAccounts(openContext({ NIGHTSHIFT_HOME: bot.home }));
  account?.report({ kind: "refusal", refusal: "fair-use", detail: "1313" });

  expect(await bot.run("quota")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("--unblock zai") });
  expect(await bot.run("quota", "--unblock", "zia")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("The config has zai"),
  });
  expect(await bot.run("quota", "--unblock", "zai", "--check")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^RUN:/),
  });
});
