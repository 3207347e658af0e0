import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MINUTE } from "../../src/model/time.ts";
import { createBot } from "../support/bot.ts";
import { startQuotaServer } from "../support/quota-server.ts";

async function afterOneTick(windows = { fiveHour: { usedPercent: 10, resetsIn: 200 } }) {
  const quota = await startQuotaServer({ windows });
  const bot = createBot({
    config: { owners: "octocat", providers: { kind: "zai", api_url: quota.url } },
    env: { GLM_API_KEY: "dummy-key" },
  });
  const first = await bot.json("run");
  const note = join(bot.home, "idle.json");
  return { bot, quota, first, note, read: () => JSON.parse(readFileSync(note, "utf8")) };
}

test("a tick just after a reading gives the same answer with no request", async () => {
  const { bot, quota, first } = await afterOneTick();
  expect(await bot.json("run")).toEqual(first);
  expect(await bot.run("run", "--quiet")).toMatchObject({ exitCode: 0, stdout: "" });
  expect(quota.requests).toHaveLength(1);
});

test("the lull ends with an edit to the config or the env file, another command, or time", async () => {
  const { bot, quota, note, read } = await afterOneTick();
  const endings = [
    () => appendFileSync(join(bot.home, "config.yaml"), "tasks_per_run: 2\n"),
    () => writeFileSync(join(bot.home, "env"), "GH_TOKEN=dummy\n"),
    () => bot.run("verify"),
    () => writeFileSync(note, JSON.stringify({ ...read(), until: Date.now() })),
  ];
  for (const [index, end] of endings.entries()) {
    await end();
    await bot.run("run");
    expect(quota.requests).toHaveLength(index + 2);
  }
});

test("it never lasts past the next reset", async () => {
  const { read } = await afterOneTick({ fiveHour: { usedPercent: 100, resetsIn: 4 } });
  expect(read().until).toBeLessThanOrEqual(Date.now() + 4 * MINUTE);
});
