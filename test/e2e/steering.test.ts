import { appendFileSync, chmodSync, existsSync, readFileSync, renameSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { heldSince, tryLock } from "../../src/store/lock.ts";
import { openLog } from "../../src/store/log.ts";
import { createBot } from "../support/bot.ts";
import { parts } from "../support/parts.ts";
import { startQuotaServer } from "../support/quota-server.ts";
import { localScene } from "../support/site.ts";
import { writeFiles } from "../support/temp.ts";

const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });
const stepsOf = (bot, id) =>
  bot
    .store()
    .journal.of(id)
    .flatMap(({ event }) => (event.type === "step-finished" ? event.key : []));

function addJob(bot, id, ...events) {
  const { journal } = bot.store();
  journal.append(id, { type: "job-started", spec: { source: "any", repo: { name: "a/b" }, task: "chore" } });
  for (const event of events) journal.append(id, event);
}

/** A shift whose reviewer waits until the test lets it go. `awake` exists while sleep is held off. */
async function inReview() {
  const gate = { hasArrived: false, isOpen: false };
  const server = createServer((_, response) => {
    gate.hasArrived = true;
    response.end(gate.isOpen ? "go" : "wait");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const review = `while (await (await fetch("http://${host}")).text() !== "go") sh("sleep 0.05"); answer({ passed: true })`;
  const { bot } = localScene({ steps: { review }, agent: { hosts: [host] } });
  const awake = join(bot.dir, "awake");
  for (const name of ["bin/systemd-inhibit", "bin/caffeinate"]) {
    writeFiles(bot.dir, { [name]: `#!/bin/sh\ntouch ${awake}; for last; do :; done; $last; rm ${awake}\n` });
    chmodSync(join(bot.dir, name), 0o755);
  }
  bot.env.PATH = `${bot.dir}/bin:${bot.env.PATH}`;
  const shift = bot.run("run", "--task", "code-quality", "--json");
  await soon(() => expect(gate.hasArrived && existsSync(awake)).toBe(true));
  return { bot, shift, gate, awake, id: bot.store().jobs.unfinished()[0].id };
}

describe.skipIf(!parts.bwrap)("a running job", () => {
  test("is shown, stopped, and retried from its last finished step", async () => {
    const { bot, shift, gate, id } = await inReview();
    expect((await bot.run("status")).stdout).toMatch(
      new RegExp(`Running\n  ${id}  app  code-quality  review#1 .* 2k tokens`),
    );
    expect((await bot.run("retry", id)).exitCode).toBe(2);
    const following = bot.run("logs", id.slice(0, 4), "-f");
    expect((await bot.run("stop")).stdout).toContain(`${id}  app  code-quality  stopped`);
    expect(JSON.parse((await shift).stdout).jobs).toMatchObject([{ id, outcome: "blocked" }]);
    expect((await following).stdout).toMatch(/job started.*job stopped {2}outcome=blocked/s);

    gate.isOpen = true;
    expect((await bot.json("retry", id)).jobs).toMatchObject([{ id, outcome: "branch" }]);
    expect(stepsOf(bot, id).filter((key) => key.startsWith("implement"))).toEqual(["implement#1"]);
    expect((await bot.json("status")).open).toMatchObject([{ task: "code-quality" }]);
    expect((await bot.run("retry", id)).stderr).toContain("did its work");
  });

  test("is interrupted once its shift is killed, even beside a new shift, and sleep is let back", async () => {
    const { bot, shift, awake, id } = await inReview();
    shift.kill("SIGKILL");
    await shift;
    await soon(() => expect(existsSync(awake)).toBe(false));
    expect((await bot.run("status")).stdout).toContain("interrupted in review#1");
    const lock = tryLock(join(bot.home, "shift.lock"));
    expect(await bot.json("status")).toMatchObject({ shiftRunning: true, running: [], resting: [{ id }] });
    expect((await bot.run("stop", id)).stdout).toContain("stopped");
    lock.release();
    expect(heldSince(join(bot.home, "shift.lock"))).toBeUndefined();
  });

  test("is parked by a pause, which holds ticks until it ends", async () => {
    const { bot, shift, gate, id } = await inReview();
    await bot.run("pause", "2", "hours");
    expect(JSON.parse((await shift).stdout).jobs).toMatchObject([{ outcome: "parked" }]);
    expect((await bot.json("run")).reason).toMatch(/^Paused until/);
    await bot.run("resume");
    gate.isOpen = true;
    expect((await bot.json("run", "--task", "code-quality")).jobs).toMatchObject([{ id, outcome: "branch" }]);
  });
});

test.skipIf(!parts.bwrap)("show keeps every verdict as text, and retry starts a judged job anew", async () => {
  const review = String.raw`answer({ passed: false, feedback: "No \x1b]0;title\x07test\x1b[2J\nOutcome: pr", issues: ["Add one"] })`;
  const implement = `write("sum.js", read("sum.js") + "exports.zero = 0;\\n"); answer({ files_modified: [], summary: "Convert" })`;
  const { bot, runTask } = localScene({ steps: { review, implement }, config: { max_review_iterations: 2 } });
  const { id } = await runTask();
  const { stdout } = await bot.run("show", `[${id}]`);
  expect(stdout).toMatch(
    /Outcome: review-failed.*1\. Mend it.*review#1 failed: No test.*- Add one.*review#2 failed.*exit 0.*\+exports/s,
  );
  expect(stdout).not.toMatch(/^ {0,2}Outcome: pr/m);
  expect(stdout + (await bot.run("logs", "-vvv")).stdout).not.toContain("\x1b");
  const { jobs } = await bot.json("retry", id);
  expect(jobs).toMatchObject([{ id: expect.not.stringMatching(id), outcome: "review-failed" }]);
});

describe("from the store alone", () => {
  test("every view works with no history", async () => {
    const bot = createBot();
    const results = await Promise.all(
      ["status", "history", "stats", "logs", "stop", "resume"].map((name) => bot.run(name)),
    );
    expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0, 0, 0]);
    expect(results[0].stdout).toMatch(/Not installed.*nightshift init.*None yet/s);
  });

  test("status gives quota, the next burn and why nothing ran, with no request", async () => {
    const quota = await startQuotaServer({
      windows: { fiveHour: { usedPercent: 35, resetsIn: 200 }, weekly: { usedPercent: 20, resetsIn: 30 * 60 } },
    });
    const config = { repos: ["./app"], providers: [{ kind: "zai", api_url: quota.url }] };
    const bot = createBot({ config, env: { GLM_API_KEY: "dummy-key-123456" } });
    const { reason } = await bot.json("run");
    quota.requests.length = 0;
    const { stdout } = await bot.run("status");
    expect(stdout).toContain(`Why nothing ran  ${reason}`);
    expect(stdout).toMatch(/20% used.*Next burn: in \d/s);
    expect(quota.requests).toEqual([]);
    bot.configure("max_parallel: many");
    expect((await bot.run("status")).stdout).toMatch(/Nothing can run .*max_parallel.*Last good tick +\d/s);
  });

  test("ids, filters and waiting jobs of any source", async () => {
    const bot = createBot();
    addJob(bot, "jaa1", { type: "job-paused", outcome: "waiting", reason: "Approve the plan" });
    addJob(bot, "jaa2", { type: "job-ended", outcome: "error", reason: "It broke" });
    expect((await bot.run("status")).stdout).toMatch(/Waiting for you\n {2}jaa1 .*Approve the plan/);
    expect(await bot.json("history", "--outcome", "error", "--repo", "A/B", "--since", "1h")).toMatchObject([
      { id: "jaa2" },
    ]);
    expect(await bot.run("show", "JA")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("jaa1, jaa2") });
    const bad = [
      ["show", "%"],
      ["stop", ""],
      ["retry", "jaa1"],
      ["pause", "15"],
      ["pause", "0h"],
      ["history", "-n", "x"],
    ];
    for (const { exitCode } of await Promise.all(bad.map((args) => bot.run(...args)))) expect(exitCode).toBe(2);
    await bot.run("stop", "jaa1");
    expect((await bot.json("show", "jaa1")).job).toMatchObject({ state: "ended", outcome: "blocked" });
  });

  test("logs go deeper with -v, and follow a rotation past half a line", async () => {
    const bot = createBot();
    const file = join(bot.home, "logs", "nightshift.log");
    const log = openLog(file, (text) => text);
    for (const level of ["trace", "debug", "info", "error"]) log[level](`at-${level}`);
    const seen = async (...flags) => (await bot.run("logs", ...flags)).stdout.match(/at-\w+/g).length;
    expect(await Promise.all([seen("--level", "warn"), seen(), seen("-v"), seen("-vv"), seen("-n", "1")])).toEqual([
      1, 2, 3, 4, 1,
    ]);

    let output = "";
    bot.run("logs", "-f").stdout.on("data", (chunk) => {
      output += chunk;
    });
    await soon(() => expect(output).toContain("at-error"));
    appendFileSync(file, `${readFileSync(file, "utf8").slice(0, 20)}\n`);
    log.info("at-last");
    renameSync(file, `${file}.1`);
    log.info("at-first");
    await soon(() => expect(output.match(/at-\w+/g)).toEqual(["at-info", "at-error", "at-last", "at-first"]));
  });
});
