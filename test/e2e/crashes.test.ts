import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { findHome } from "../../src/config/home.ts";
import { DAY } from "../../src/model/time.ts";
import { openContext } from "../../src/shift/context.ts";
import { tidyUp } from "../../src/shift/housekeeping.ts";
import { CLI, createBot } from "../support/bot.ts";
import { git } from "../support/git.ts";
import { parts } from "../support/parts.ts";
import { forgeScene, localScene } from "../support/site.ts";
import { tempDir, writeFiles } from "../support/temp.ts";

const KILLS = Number(process.env.NIGHTSHIFT_TEST_KILLS ?? 10);
/** Like a package manager, it tidies up after a failure, which frees the space again. */
const FILL_DISK = "said=$(head -c 30000000 /dev/zero 2>&1 > ~/big); code=$?; rm ~/big; echo $said >&2; exit $code";
const finished = (store, id) =>
  store.journal.of(id).flatMap(({ event }) => (event.type === "step-finished" ? event.key : []));

/** A scene whose reviewer waits until the test lets it go. */
async function heldInReview(make = forgeScene, more = {}) {
  let arrive: () => void;
  const arrived = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  let isOpen = false;
  const server = createServer((_, response) => {
    arrive();
    response.end(isOpen ? "go" : "wait");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const review = `while (await (await fetch("http://${host}")).text() !== "go") sh("sleep 0.05"); answer({ passed: true })`;
  const scene = await make({
    steps: { review },
    agent: { hosts: [host] },
    config: { enabled_tasks: ["code-quality", "bus-factor"], ...more },
  });
  const shift = scene.bot.run("run", "--now", "--task", "code-quality", "--json");
  await arrived;
  const release = () => {
    isOpen = true;
  };
  return { ...scene, shift, release };
}

describe.skipIf(!parts.bwrap)("a shift", () => {
  test(`survives ${KILLS} SIGKILLs at random instants, with forge faults`, {
    timeout: 120_000 + KILLS * 20_000,
  }, async () => {
    const FAULTS = [
      { on: /^POST .*\/(pulls|issues)$/, reply: 502, afterWrite: true },
      { on: /^POST .*\/(pulls|issues)$/, reply: "drop", afterWrite: true },
      { on: /git-receive-pack$/, reply: "drop", afterWrite: true },
      { reply: 429, headers: { "retry-after": "1" } },
      { reply: "drop" },
    ];
    const dice = fc.sample(fc.noBias(fc.tuple(fc.nat(8), fc.nat(250), fc.constantFrom(...FAULTS))), {
      seed: 3,
      numRuns: KILLS * 10,
    });
    let kills = 0;
    while (kills < KILLS) {
      const config = {
        enabled_tasks: ["code-quality", "edge-case-enum"],
        install: ["mkdir node_modules"],
        max_parallel: 2,
      };
      const { bot, site, repo } = await forgeScene({ config });
      const store = bot.store();
      const entries = () => store.database.all("SELECT seq, hash FROM journal");
      for (let done = false; !done; ) {
        const [events, delay, fault] = dice.pop();
        const before = entries();
        site.inject(fault);
        const tick = bot.run("run", "--json");
        const isRunning = () => tick.exitCode === null && tick.signalCode === null;
        // Counting entries spreads the kills over a job's whole life, however fast the machine is.
        while (isRunning() && entries().length < before.length + events) await sleep(5);
        await sleep(delay);
        if (kills < KILLS) tick.kill("SIGKILL");
        const { signal, stdout } = await tick;
        if (signal) kills++;
        site.clearFaults();
        expect(entries().slice(0, before.length)).toEqual(before);
        done = !signal && JSON.parse(stdout).reason.includes("cooldown") && store.jobs.unfinished().length === 0;
      }

      const jobs = store.jobs.list({});
      expect(jobs.map(({ outcome, reason }) => [outcome, reason]).sort()).toEqual([
        ["issue", undefined],
        ["pr", undefined],
      ]);
      for (const { id } of jobs) {
        const keys = store.journal.of(id).flatMap(({ event }) => ("key" in event ? `${event.type} ${event.key}` : []));
        for (const key of finished(store, id))
          expect(keys.slice(keys.indexOf(`step-finished ${key}`) + 1).join()).not.toContain(` ${key}`);
      }
      expect((await site.owner.items(repo)).map(({ kind }) => kind).sort()).toEqual(["issue", "pr"]);
      expect(Object.keys(await site.owner.branches(repo)).sort()).toEqual(["main", "nightshift/code-quality"]);
      expect(await bot.run("verify")).toMatchObject({ exitCode: 0 });
    }
  });

  test("parks on SIGTERM; the next run rebases on the moved base, checks again and repeats no step", async () => {
    const { bot, site, repo, shift, release } = await heldInReview();
    shift.kill("SIGTERM");
    const [parked] = JSON.parse((await shift).stdout).jobs;
    expect(parked).toMatchObject({ outcome: "parked", reason: expect.stringContaining("SIGTERM") });
    const moved = await site.owner.push(repo, "main", { "NEWS.md": "News\n" });
    release();

    expect((await bot.json("run", "--task", "code-quality")).jobs).toMatchObject([{ id: parked.id, outcome: "pr" }]);
    expect(git(site.gitDir(repo), "rev-parse", "nightshift/code-quality^")).toBe(moved);
    const steps = finished(bot.store(), parked.id);
    expect(steps.filter((key) => /^(plan|implement|checks)#/.test(key))).toEqual([
      "plan#1",
      "implement#1",
      "checks#1",
      "checks#2",
    ]);
  });

  test.each([
    ["conflicts", { "sum.js": "exports.sum = (x, y) => x + y;\n" }, "blocked"],
    [
      "makes a check fail",
      { "sum.test.js": 'require("node:assert").equal(require("./sum.js").sum("a", "b"), "ab");\n' },
      "checks-failed",
    ],
  ])("publishes nothing when the moved base %s", async (_, files, outcome) => {
    const { site, repo, shift, release } = await heldInReview();
    await site.owner.push(repo, "main", files);
    release();
    expect(JSON.parse((await shift).stdout).jobs).toMatchObject([{ outcome }]);
    expect(await site.owner.items(repo)).toEqual([]);
  });

  test("follows a default branch that was renamed and rewritten while the job was parked", async () => {
    const { bot, site, repo, shift, release } = await heldInReview();
    shift.kill("SIGTERM");
    await shift;
    const dir = site.gitDir(repo);
    const rewritten = git(dir, "commit-tree", "main^{tree}", "-m", "Start afresh");
    git(dir, "branch", "-m", "main", "trunk");
    git(dir, "update-ref", "refs/heads/trunk", rewritten);
    site.state.repos.get(repo).defaultBranch = "trunk";
    release();

    expect((await bot.json("run", "--task", "code-quality")).jobs).toMatchObject([{ outcome: "pr" }]);
    expect(git(dir, "rev-parse", "nightshift/code-quality^")).toBe(rewritten);
  });

  test("finds its local branch after a kill between the push and the description", async () => {
    const { bot, repo, runTask } = localScene();
    // Git is wrapped, so that the kill comes at exactly that instant.
    const wrapper = join(bot.dir, "bin/git");
    writeFiles(bot.dir, {
      "bin/git": `#!/bin/sh\n${which.sync("git")} "$@" || exit\ncase " $* " in *" push "*) kill -KILL $PPID; esac\n`,
    });
    chmodSync(wrapper, 0o755);
    bot.env.PATH = `${dirname(wrapper)}:${bot.env.PATH}`;
    expect(await bot.run("run", "--now", "--task", "code-quality")).toMatchObject({ signal: "SIGKILL" });
    const pushed = git(repo, "branch", "-v", "--list", "nightshift/*");

    const job = await runTask();
    expect(job).toMatchObject({ outcome: "branch", branch: "nightshift/code-quality" });
    expect(readFileSync(new URL(job.url), "utf8")).toContain("## Receipts");
    expect(git(repo, "branch", "-v", "--list", "nightshift/*")).toBe(pushed);
  });

  test.each([
    ["the install", { config: { install: [FILL_DISK] } }],
    ["a check", { config: { checks: [FILL_DISK] } }],
    ["the agent", { steps: { plan: `sh("${FILL_DISK}"); answer({ steps: ["x"] })` } }],
  ])("parks when %s fills the disk, and the next run proves the change", async (_, scene) => {
    const { bot } = localScene(scene);
    const run = `"$0" "$1" run --now --task code-quality --json`;
    const script = `cd "$NIGHTSHIFT_HOME"; cp ~/.nightshift/config.yaml .; head -c 40000000 /dev/zero > ballast
      ${run} > ~/first; rm ballast; ${run} > ~/second; cat reports/*; "$0" "$1" verify`;
    const disk = ["--dev-bind", "/", "/", "--size", "60000000", "--tmpfs", tempDir()];
    const { stdout } = await execa(parts.bwrap, [...disk, "sh", "-c", script, process.execPath, CLI], {
      env: { ...bot.env, NIGHTSHIFT_HOME: disk.at(-1) },
      extendEnv: false,
    });

    const [first, second] = ["first", "second"].map((name) => JSON.parse(readFileSync(join(bot.userHome, name))));
    expect(first.jobs).toMatchObject([{ outcome: "parked", reason: expect.stringMatching(/disk is full.*Free/) }]);
    expect(second.jobs).toMatchObject([{ id: first.jobs[0].id, outcome: "branch" }]);
    expect(stdout).toContain("| passed |");
    expect(stdout).not.toMatch(/failed|failing|flaky/);
  });

  test("parks when the network is lost during the install, and again during the push", async () => {
    const { bot, site, runTask } = await forgeScene({
      config: { install: ["touch waiting; while test -e waiting; do sleep 0.05; done; false"] },
    });
    const failInstall = async (before = () => {}) => {
      const checkouts = join(bot.home, "checkouts");
      const sign = () => join(checkouts, readdirSync(checkouts)[0], "repo/waiting");
      await expect.poll(() => existsSync(sign()), { timeout: 60_000 }).toBe(true);
      before();
      rmSync(sign());
    };
    const loseNetwork = () => site.inject({ on: /git-upload-pack$/, reply: "drop", times: 99 });
    const [{ id }] = await Promise.all([runTask(), failInstall(loseNetwork)]);
    expect(bot.store().jobs.get(id)).toMatchObject({ outcome: "parked", step: "install#1" });

    site.clearFaults();
    site.inject({ on: /git-receive-pack$/, reply: "drop" });
    const [pushing] = await Promise.all([runTask(), failInstall()]);
    expect(pushing).toMatchObject({ id, outcome: "parked", reason: expect.stringContaining("Pushing") });
    expect(await runTask()).toMatchObject({ id, outcome: "pr" });
  });

  test("runs alone: a tick skips, and `run --now` joins it", async () => {
    const { bot, shift, release } = await heldInReview(localScene, { max_parallel: 2 });
    expect(await bot.json("run")).toMatchObject({ decision: "skip", reason: "Another shift is running." });
    expect((await bot.json("run", "--now", "--task", "bus-factor")).jobs).toMatchObject([{ outcome: "report" }]);
    expect(await bot.json("run", "--now", "--task", "code-quality")).toMatchObject({ decision: "skip" });
    expect(await bot.run("run", "--now", "--task", "nonesuch")).toMatchObject({ exitCode: 2 });
    release();
    expect(JSON.parse((await shift).stdout).jobs).toMatchObject([{ task: "code-quality", outcome: "branch" }]);
  });

  test("parks when the forge goes away, and obeys a long rate limit across ticks", async () => {
    const { bot, site, shift, release } = await heldInReview();
    site.inject({ reply: 429, headers: { "retry-after": "3600" } });
    release();
    expect(JSON.parse((await shift).stdout).jobs).toMatchObject([
      { outcome: "parked", reason: expect.stringContaining("rate-limited") },
    ]);
    const requests = site.requests.length;
    await bot.run("run");
    expect(site.requests).toHaveLength(requests);
  });
});

describe.skipIf(!parts.bwrap)("verify", () => {
  const unlocked = (sql: string) => (store) => {
    for (const statement of ["DROP TRIGGER journal_no_update", "DROP TRIGGER journal_no_delete", sql])
      store.database.run(statement);
  };
  const firstEvidence = (store, id) => join(store.evidence.dir, id, readdirSync(join(store.evidence.dir, id))[0]);

  const TAMPERINGS = [
    [
      "an edited entry",
      unlocked(`UPDATE journal SET event = replace(event, '"exitCode":0', '"exitCode":1')`),
      /entry \d+ .* was changed/,
    ],
    ["a removed entry", unlocked("DELETE FROM journal WHERE seq = 3"), /entry 3 is missing/],
    ["a cut-off end", unlocked("DELETE FROM journal WHERE seq > 3"), /after 3 are missing/],
    [
      "an edited outcome",
      unlocked(`UPDATE jobs SET summary = replace(summary, 'branch', 'merged')`),
      /differs from its journal/,
    ],
    ["edited evidence", (store, id) => appendFileSync(firstEvidence(store, id), "x"), /evidence .* was changed/],
    ["removed evidence", (store, id) => rmSync(firstEvidence(store, id)), /evidence .* is missing/],
  ];

  test("finds each kind of tampering", async () => {
    const { bot, runTask } = localScene();
    const { id } = await runTask();
    expect(() => bot.store().database.run("DELETE FROM journal")).toThrow(/append-only/);
    for (const [kind, tamper, message] of TAMPERINGS) {
      const copy = createBot();
      await execa("cp", ["-a", bot.home, copy.userHome]);
      tamper(copy.store(), id);
      expect(await copy.run("verify"), kind).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(message) });
    }
  });

  test("still passes once keep_days has cleared a job's files and its mirror", async () => {
    const { bot, runTask } = localScene({ config: { keep_days: 10, install: ["mkdir node_modules"] } });
    await runTask();
    const home = findHome(bot.env);
    const left = () =>
      [home.evidence, home.jobs, home.mirrors, home.installs].map((dir) => existsSync(dir) && readdirSync(dir).length);
    await tidyUp(openContext(bot.env, () => Date.now() + 9 * DAY));
    expect(left()).toEqual([1, 1, 1, 0]);
    await tidyUp(openContext(bot.env, () => Date.now() + 11 * DAY));
    expect(left()).toEqual([0, 0, 0, 0]);
    expect(await bot.run("verify")).toMatchObject({ exitCode: 0 });
  });
});
