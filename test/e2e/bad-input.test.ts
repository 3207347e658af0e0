import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { createBot } from "../support/bot.ts";
import { git } from "../support/git.ts";
import { parts } from "../support/parts.ts";
import { forgeScene, localScene } from "../support/site.ts";
import { writeFiles } from "../support/temp.ts";

describe("bad usage exits 2 and names the cause", () => {
  test.each([
    ["max_prs_per_rep: 2", /config\.yaml:1: max_prs_per_rep: unknown key; did you mean "max_prs_per_repo"\?/],
    ["owners: [a]\ntasks_per_run: many", /config\.yaml:2: tasks_per_run: expected a number, got "many"/],
    [
      "disabled_tasks:\n  - lint-fix\n  - bug-findr",
      /config\.yaml:3: disabled_tasks\[1\]: unknown task "bug-findr"; did you mean "bug-finder"\?/,
    ],
  ])("config %j", async (config, message) => {
    expect(await createBot({ config }).run("run")).toMatchObject({
      exitCode: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  test.each([
    [["run", "--task", "lint-fx"], /did you mean "lint-fix"/],
    [["run", "--repo", "./nowhere"], /no repo at "\.\/nowhere"/],
    [["run", "--repo", "stranger/app"], /stranger\/app is not allowed/],
    [["run", "--nwo"], /Did you mean --now/],
    [["rnu"], /Did you mean run/],
  ])("%j", async (args, message) => {
    expect(await createBot().run(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  });
});

describe.skipIf(!parts.bwrap)("a failure that every job would share is one line, with exit 1", () => {
  const oneLine = (pattern: RegExp) => ({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringMatching(new RegExp(`^nightshift: [^\\n]*${pattern.source}[^\\n]*$`, "i")),
  });

  test("a bad login", async () => {
    const { bot } = await forgeScene({ env: { NIGHTSHIFT_GH_TOKEN: "dummy-revoked-token" } });
    expect(await bot.run("run", "--quiet")).toMatchObject(oneLine(/NIGHTSHIFT_GH_TOKEN/));
  });

  test("a forge that is down", async () => {
    const { bot, site } = await forgeScene();
    await site.stop();
    expect(await bot.run("run", "--quiet")).toMatchObject(oneLine(/127\.0\.0\.1/));
  });

  test("a missing agent", async () => {
    const providers = [{ kind: "budget", tokens_per_day: 1e6, agent: { command: ["no-such-agent"] } }];
    const { bot } = localScene({ config: { providers, enabled_tasks: ["code-quality"] } });
    expect(await bot.run("run", "--quiet")).toMatchObject(oneLine(/no-such-agent/));
  });

  test("a missing git", async () => {
    const { bot } = localScene({ env: { PATH: "/nowhere" }, config: { providers: [] } });
    expect(await bot.run("run", "--quiet")).toMatchObject(oneLine(/git is not on the PATH/));
  });

  test("a missing sandbox, while tasks that only read history still run", async () => {
    const { bot, repo } = localScene({ config: { enabled_tasks: ["code-quality", "bus-factor"] } });
    const bin = join(bot.dir, "bin");
    mkdirSync(bin);
    symlinkSync(which.sync("git"), join(bin, "git"));
    bot.env.PATH = bin;
    const { exitCode, stdout, stderr } = await bot.run("run", "--json");
    expect({ exitCode, stderr }).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("bubblewrap") });
    expect(JSON.parse(stdout).jobs).toMatchObject([{ task: "bus-factor", outcome: "report" }]);
    expect(git(repo, "branch", "--list", "nightshift/*")).toBe("");
  });
});

describe.skipIf(!parts.bwrap)("the shift goes on past", () => {
  test("an empty repo, a missing one and a bad task file", async () => {
    const { bot, site, repo, configure } = await forgeScene();
    await site.addRepo("octocat/empty", { files: null });
    git(bot.dir, "init", "-q", "blank");
    configure({
      owners: [],
      repos: ["octocat/empty", "octocat/gone", join(bot.dir, "blank"), repo],
      enabled_tasks: ["code-quality"],
    });
    writeFiles(bot.home, { "tasks/mine.yaml": "id: mine\ncategory: pr\noutput_mode: pull\n" });

    const { exitCode, stdout, stderr } = await bot.run("run", "--json");

    expect(exitCode).toBe(0);
    expect(JSON.parse(stdout).jobs).toMatchObject([{ repo, outcome: "pr" }]);
    for (const line of [
      /octocat\/empty.*no commits/,
      /octocat\/gone/,
      /blank has no commits/,
      /mine\.yaml:3: output_mode/,
    ])
      expect(stderr).toMatch(line);
  });
});

describe("the catalogue", () => {
  test("lists 71 tasks in 7 categories, under either spelling", async () => {
    const bot = createBot();
    const tasks = await bot.json("list-tasks");
    expect(tasks).toHaveLength(71);
    expect(tasks).toContainEqual(
      expect.objectContaining({
        id: "lint-fix",
        category: "pr",
        output_mode: "pr",
        cost_tier: "low",
        cooldown_hours: 24,
      }),
    );
    expect(await bot.json("--list-tasks")).toEqual(tasks);
    expect(await bot.json("--list-categories")).toHaveLength(7);
  });

  test.skipIf(!parts.bwrap)("takes the user's own task and reference in place of ours", async () => {
    const plan =
      'answer({ steps: [], files: [], description: String(prompt.includes("Count the llamas") && prompt.includes("Llamas come in pairs")) })';
    const { bot, runTask } = localScene({ steps: { plan } });
    writeFiles(bot.home, {
      "tasks/code-quality.yaml":
        "id: code-quality\ncategory: pr\noutput_mode: pr\ncost_tier: low\ncooldown_hours: 1\ninstructions: Count the llamas.\nreferences: removal-plan.md\n",
      "references/removal-plan.md": "Llamas come in pairs.",
    });
    expect(await runTask()).toMatchObject({ outcome: "no-changes", reason: "true" });
  });
});

test("a dry run changes nothing, starts no agent, clones nothing and starts no cooldown", async () => {
  const { bot, site, repo } = await forgeScene();
  const plan = await bot.json("--dry-run");
  expect(plan.jobs).toHaveLength(3);
  for (const job of plan.jobs)
    expect(job).toMatchObject({ repo, outcome: "planned", reason: expect.stringMatching(/\w/) });
  expect(site.requests.filter(({ method }) => method !== "GET")).toEqual([]);
  expect(site.gitRequests).toEqual([]);
  expect(existsSync(join(bot.home, "mirrors"))).toBe(false);
  expect(bot.store().jobs.list({})).toEqual([]);
  expect(await bot.json("dry-run")).toEqual(plan);
});

test("with no config at all, `try` reports on the repo's history and says how to add a provider", async () => {
  const { bot, repo } = localScene();
  bot.configure("");
  const { exitCode, stdout } = await bot.run("try", repo);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/The bus factor is 1[\s\S]*add a provider/);
  expect(readFileSync(join(bot.home, "config.yaml"), "utf8")).toBe("");
});
