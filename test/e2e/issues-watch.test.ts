import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { lastSequence } from "../../src/store/journal.ts";
import { SOON, watchedScene } from "../sources/issues/scene.ts";
import { createBot } from "../support/bot.ts";
import { startGitHub } from "../support/github/index.ts";
import { parts } from "../support/parts.ts";
import { writeFiles } from "../support/temp.ts";

const QUICK = { interval: 0.2, pr_interval: 0.5 };

async function standIn() {
  const site = await startGitHub();
  onTestFinished(site.stop);
  return site;
}

test("add watches a repo, keeps the file's comments and starts no task; remove undoes it", async () => {
  const site = await standIn();
  await site.addRepo("octocat/App");
  await site.addRepo("octocat/old", { archived: true });
  const config = `# Mine\nforge: {api_url: "${site.apiUrl}"} # here\n`;
  const bot = createBot({ config, env: site.env });
  const saved = () => readFileSync(join(bot.home, "config.yaml"), "utf8");
  await bot.json("run");
  expect(site.requests).toEqual([]);

  const refusals = [["add", "./here"], ["add", "octocat/none"], ["add", "octocat/old"], ["watch"], ["watch", "now"]];
  const exits = await Promise.all(refusals.map(async (args) => (await bot.run(...args)).exitCode));
  expect([exits, saved()]).toEqual([[2, 1, 1, 2, 2], config]);

  for (const name of ["https://github.com/octocat/app.git", "octocat/APP"]) await bot.run("add", name);
  expect(saved()).toBe(`${config}per_repo:\n  octocat/App:\n    watch: true\n`);
  const labels = (await site.owner.api("GET", "/repos/octocat/app/labels")).map(({ name }) => name);
  expect(labels.filter((name) => /^(agent$|nightshift: )/.test(name))).toHaveLength(11);
  const run = await bot.json("run", "--now", "--repo", "octocat/app");
  expect(run).toMatchObject({ jobs: [], reason: "No labelled issue has news." });

  await bot.run("remove", "octocat/app");
  expect(saved()).toBe(config);
});

describe.skipIf(!parts.bwrap)("watch", () => {
  test("serves a conversation, and then its idle polls are free and write nothing to the journal", async () => {
    const site = await standIn();
    const scene = await watchedScene(site, "app", { config: QUICK, settings: { auto_merge: true } });
    const { repo, owner, bot } = scene;
    const issue = await scene.request();
    expect((await bot.json("dry-run")).jobs).toMatchObject([{ task: "issue-1", outcome: "planned" }]);
    expect(site.requests.filter(({ method, path }) => method !== "GET" && path !== "/graphql")).toEqual([]);

    const watcher = bot.run("watch");
    const shows = (status: string) => vi.waitFor(async () => expect(await scene.status(issue)).toEqual([status]), SOON);
    await shows("needs you");
    expect(await bot.run("watch")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("running already") });
    await owner.comment(repo, issue, "go");
    await shows("in review");

    const sweeps = async (amount: number) => {
      site.requests.length = 0;
      await vi.waitUntil(() => site.requests.filter(({ path }) => path.includes("/reviews")).length >= amount, SOON);
    };
    await sweeps(3);
    const { database } = bot.store();
    const written = lastSequence(database);
    await sweeps(3);
    expect(site.requests.filter(({ status }) => status !== 304).map(({ path }) => path)).toEqual([]);
    expect(lastSequence(database)).toBe(written);
    expect((await bot.json("run")).reason).not.toContain("Another shift");

    await site.setCi(repo, await scene.headOf(2), { name: "ci", state: "success" });
    await vi.waitUntil(async () => (await scene.item(issue))?.labels.join() === "agent", SOON);
    watcher.kill("SIGTERM");
    expect(await watcher).toMatchObject({ exitCode: 0, stderr: "" });
    expect((await scene.pulls())[0].state).toBe("merged");
  });

  test("notices a label while a job runs, and a job that a signal stopped resumes", async () => {
    const plan = "await new Promise(() => setInterval(() => {}, 1000))";
    const scene = await watchedScene(await standIn(), "app", { config: QUICK, steps: { plan } });
    const watcher = scene.bot.run("watch");
    const first = await scene.request("First");
    const { jobs } = scene.bot.store();
    await vi.waitUntil(() => jobs.unfinished()[0]?.step === "plan#1", SOON);
    const second = await scene.request("Second");
    await vi.waitFor(async () => expect(await scene.status(second)).toEqual(["queued"]), SOON);
    expect(await scene.status(first)).toEqual(["thinking"]);
    watcher.kill("SIGTERM");
    await watcher;

    scene.configure({ steps: { plan: 'answer({ steps: ["Mend"], files: [], description: "" })' } });
    await scene.tick();
    expect([await scene.kinds(first), await scene.kinds(second)]).toEqual([["plan"], ["plan"]]);
    expect(jobs.list({})).toHaveLength(2);
  });

  test("a tick that is busy with a task notices a label too", async () => {
    const plan = "await new Promise(() => setInterval(() => {}, 1000))";
    const config = { ...QUICK, repos: ["octocat/app"], enabled_tasks: ["code-quality"] };
    const scene = await watchedScene(await standIn(), "app", { config, steps: { plan } });
    const tick = scene.bot.run("run");
    const { jobs } = scene.bot.store();
    await vi.waitUntil(() => jobs.unfinished().some(({ step }) => step === "plan#1"), SOON);
    const issue = await scene.request();
    await vi.waitFor(async () => expect(await scene.status(issue)).toEqual(["queued"]), SOON);
    tick.kill("SIGTERM");
    await tick;
  });

  test("outlasts a broken config, and takes up the mended one", async () => {
    const scene = await watchedScene(await standIn(), "app", { config: { ...QUICK, providers: [] } });
    const watcher = scene.bot.run("watch");
    let stderr = "";
    watcher.stderr.on("data", (chunk) => (stderr += chunk));
    const issue = await scene.request();
    await vi.waitFor(async () => expect(await scene.status(issue)).toEqual(["queued"]), SOON);
    scene.bot.configure("interval: soon\n");
    await vi.waitUntil(() => stderr.includes("config.yaml:1: interval"), SOON);
    scene.configure();
    await scene.owner.close(scene.repo, issue);
    await vi.waitFor(async () => expect(await scene.status(issue)).toEqual([]), SOON);
    expect(stderr.trim().split("\n")).toHaveLength(1);
  });

  test.skipIf(process.platform !== "linux")(
    "start installs a service once doctor passes, and stop removes it",
    async () => {
      const site = await standIn();
      const { bot } = await watchedScene(site, "app");
      // Stand-ins, so that the machine's own schedulers are never reached.
      const wants = `${bot.userHome}/.config/systemd/user/default.target.wants`;
      const systemctl = `[ "$2" != enable ] || { mkdir -p ${wants} && ln -sf ../$3 ${wants}/$3; }`;
      for (const [name, script] of Object.entries({ systemctl, loginctl: "echo Linger=yes", crontab: "true" })) {
        writeFiles(bot.dir, { [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
        chmodSync(join(bot.dir, "bin", name), 0o755);
      }
      bot.env.PATH = `${bot.dir}/bin:${bot.env.PATH}`;
      const unit = join(bot.userHome, ".config/systemd/user/nightshift-watch.service");

      expect(await bot.run("watch", "start")).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining("NIGHTSHIFT_GH_TOKEN"),
      });
      expect(existsSync(unit)).toBe(false);
      writeFiles(bot.home, { env: `NIGHTSHIFT_GH_TOKEN=${site.owner.token}\n` });
      expect(await bot.run("watch", "start")).toMatchObject({ exitCode: 0 });
      expect(readFileSync(unit, "utf8")).toMatch(/ExecStart=.*watch.*--quiet/);
      expect((await bot.run("watch", "stop")).stdout).toContain("Stopped");
      expect(existsSync(unit)).toBe(false);
    },
  );
});
