import { join } from "node:path";
import { expect, test } from "vitest";
import { openContext } from "../../../src/shift/context.ts";
import { createServices } from "../../../src/shift/services.ts";
import { catalogue } from "../../../src/sources/catalogue/source.ts";
import { createBot } from "../../support/bot.ts";
import { makeRepo } from "../../support/git.ts";
import { SUM_PROJECT } from "../../support/scripted-agent.ts";

/** The first job that the catalogue gives for an allowance. */
async function firstJob({ config = {}, allowance = {}, now = false, past = [] }) {
  const bot = createBot();
  const repo = makeRepo(join(bot.dir, "app"), SUM_PROJECT);
  bot.configure({ repos: [repo], enabled_tasks: ["code-quality"], max_prs_per_repo: 1, ...config });
  const services = createServices(openContext(bot.env), new AbortController().signal);
  for (const [index, { source = "catalogue", tokens, candidates }] of past.entries()) {
    const spec = { source, repo: { name: "some/other" }, task: "code-quality", input: { candidates } };
    for (const event of [
      { type: "job-started", spec },
      { type: "spent", tokens },
      { type: "job-ended", outcome: "pr" },
    ])
      services.store.journal.append(`j${index}`, event);
  }
  const supply = catalogue.open({
    ...services,
    order: { now, dryRun: true },
    admit: async () => ({ open: true, allowance: { tokens: 5_000_000, until: null, expiresAt: 1, ...allowance } }),
    passOver() {},
    warn: (error) => expect.fail(error),
  });
  return (await supply.next())?.spec;
}

test.each([
  [3, {}],
  [2, { config: { max_candidates: 2 } }],
  [1, { config: { max_prs_per_repo: 2 } }],
  [1, { allowance: { expiresAt: null } }],
  [1, { now: true }],
])("asks for %i candidates with %j", async (expected, scene) => {
  expect((await firstJob(scene)).input.candidates).toBe(expected);
});

test("fits a task to the allowance by what one candidate of its own jobs has cost", async () => {
  const allowance = { tokens: 50_000 };
  const thrice = (job) => [job, job, job];
  expect(await firstJob({ allowance, past: thrice({ tokens: 90_000, candidates: 3 }) })).toBeDefined();
  expect(await firstJob({ allowance, past: thrice({ tokens: 90_000 }) })).toBeUndefined();
  expect(await firstJob({ allowance, past: thrice({ tokens: 10, source: "upkeep" }) })).toBeUndefined();
});
