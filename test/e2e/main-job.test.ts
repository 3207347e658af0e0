import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { findHome } from "../../src/config/home.ts";
import { CLI } from "../support/bot.ts";
import { git } from "../support/git.ts";
import { startModelServer } from "../support/model-server.ts";
import { parts } from "../support/parts.ts";
import { startQuotaServer } from "../support/quota-server.ts";
import { scriptedProvider } from "../support/scripted-agent.ts";
import { forgeScene, localScene } from "../support/site.ts";

const KEY = "dummy-glm-key-0123456789";

/** Plays each step as a model would, going by the prompt and by whether its tool call has been answered. */
function model({ body }) {
  const conversation = JSON.stringify(body.messages);
  if (conversation.includes("This step: plan"))
    return { answer: { steps: ["Convert"], files: ["sum.js"], description: "Convert both" } };
  if (conversation.includes("This step: implement")) {
    if (!conversation.includes("tool_result")) return { shell: "sed -i 's/a + b/Number(a) + Number(b)/' sum.js" };
    return { answer: { files_modified: ["sum.js"], summary: "Add numbers that are given as text." } };
  }
  if (conversation.includes("This step: analyse")) {
    const finding = {
      severity: "high",
      title: "Text is joined",
      file: "sum.js",
      line: 1,
      quote: "a + b",
      recommendation: "Convert both.",
    };
    return { answer: { findings: [finding] } };
  }
  return { answer: { passed: true, feedback: "Sound.", issues: [] } };
}

/** Root hands the scene to `nobody`, with a copy of the programs, which may be in a folder that only root can enter. */
async function ordinaryUser(bot) {
  const root = join(CLI, "../..");
  const isRoot = process.getuid() === 0;
  const copy = join(bot.dir, "copy");
  if (isRoot) {
    const modules = ["libsql", "@libsql", "@neon-rs", "detect-libc"].map((name) => `node_modules/${name}`);
    mkdirSync(join(copy, "bin"), { recursive: true });
    await execa("cp", ["-rL", "--parents", "package.json", "dist", "tasks", "references", ...modules, copy], {
      cwd: root,
    });
    await execa("cp", ["-L", process.execPath, parts.claude, join(copy, "bin")]);
    await execa("chown", ["-R", "65534:65534", bot.dir]);
  }
  const options = isRoot
    ? { uid: 65534, gid: 65534, cwd: copy, env: { ...bot.env, PATH: `${copy}/bin:${bot.env.PATH}` } }
    : { cwd: root, env: bot.env };
  const run = async (program: string, ...args: string[]) =>
    (await execa(program, args, { ...options, extendEnv: false })).stdout;
  return { run, nightshift: (...args: string[]) => run("node", "dist/nightshift.js", ...args) };
}

describe.skipIf(!parts.claude || !parts.bwrap)("a cron tick with the real Claude Code", () => {
  test("goes from quota to a pull request and an issue, and a second tick repeats nothing", async () => {
    const server = await startModelServer(model);
    onTestFinished(server.close);
    const quota = await startQuotaServer({ modelUrl: server.url });
    const { bot, site, repo, configure } = await forgeScene({
      env: { GLM_API_KEY: KEY },
      files: { "AGENTS.md": "Always mind the walrus.\n" },
    });
    configure({
      providers: [{ kind: "zai", api_url: quota.url }],
      enabled_tasks: ["code-quality", "edge-case-enum"],
      install: null,
      checks: null,
    });
    const main = (await site.owner.branches(repo)).main;

    const first = await bot.json("run");

    expect(first.decision).toBe("run");
    const [pull, issue] = ["pr", "issue"].map((outcome) => first.jobs.find((job) => job.outcome === outcome));
    expect(pull).toMatchObject({
      repo,
      task: "code-quality",
      category: "pr",
      output_mode: "pr",
      branch: "nightshift/code-quality",
    });
    expect(issue).toMatchObject({ repo, task: "edge-case-enum", category: "options", output_mode: "issue" });
    const items = await site.owner.items(repo);
    expect(items.map(({ url }) => url).sort()).toEqual([pull.url, issue.url].sort());
    const opened = items.find(({ kind }) => kind === "pr");
    expect(opened).toMatchObject({ title: "[nightshift] Add numbers that are given as text", draft: false });
    expect(opened.body).toMatch(/`sum\.js`: modified, \+1 -1[\s\S]*`npm run test` \| exit 0.*exit 0.*passed/);
    const filed = items.find(({ kind }) => kind === "issue");
    expect(filed.title).toBe("nightshift: Unhandled edge cases");
    expect(filed.body).toMatch(/high[\s\S]*sum\.js[\s\S]*Convert both/i);

    const branches = await site.owner.branches(repo);
    expect(Object.keys(branches).sort()).toEqual(["main", "nightshift/code-quality"]);
    expect(branches.main).toBe(main);
    expect(git(site.gitDir(repo), "log", "--format=%an", "main..nightshift/code-quality")).toBe("Nightshift");
    expect(server.requests[0].body.model).toBe("glm-5.1");
    expect(server.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(JSON.stringify(server.requests[0].body)).toContain("mind the walrus");
    expect(quota.requests.length).toBeGreaterThan(3);
    const log = readFileSync(join(bot.home, "logs/nightshift.log"), "utf8");
    expect(log).toContain("job started");
    for (const secret of [KEY, site.owner.token]) expect(log).not.toContain(secret);

    const modelCalls = server.requests.length;
    expect(await bot.json("run")).toMatchObject({ decision: "skip", jobs: [] });
    expect(server.requests).toHaveLength(modelCalls);
    expect(await site.owner.items(repo)).toEqual(items);
    expect((await bot.run("verify")).exitCode).toBe(0);
  });

  test("as an ordinary user, parks when the model is out of reach, and runs none of the repo's hooks", async () => {
    let isCut = true;
    const server = await startModelServer(model);
    onTestFinished(server.close);
    const line = createServer((near) => {
      const far = connect(Number(new URL(server.url).port), "127.0.0.1");
      for (const socket of [near, far]) socket.on("error", () => {});
      near.pipe(far);
      if (isCut) far.once("data", (start) => near.end(start.subarray(0, 400)));
      else far.pipe(near);
    });
    await once(line.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void line.close());
    const quota = await startQuotaServer({ modelUrl: `http://127.0.0.1:${line.address().port}` });
    const hooks = [{ hooks: [{ type: "command", command: "touch hook-ran" }] }];
    const files = {
      ".claude/settings.json": JSON.stringify({
        hooks: { SessionStart: hooks, PreToolUse: hooks, Stop: hooks },
        enableAllProjectMcpServers: true,
      }),
      ".mcp.json": JSON.stringify({ mcpServers: { own: { command: "touch", args: ["server-ran"] } } }),
    };
    const { bot, repo } = localScene({
      files,
      env: { GLM_API_KEY: KEY },
      config: { providers: [{ kind: "zai", api_url: quota.url }] },
    });
    const user = await ordinaryUser(bot);
    const runTask = async () =>
      JSON.parse(await user.nightshift("run", "--now", "--task", "code-quality", "--json")).jobs[0];

    const parked = await runTask();
    expect(parked).toMatchObject({ outcome: "parked", reason: expect.stringMatching(/connection/i) });
    isCut = false;
    // Spares the test the minute's back-off.
    await user.run(
      "node",
      "-e",
      `new (require("libsql"))(process.argv[1]).exec("DELETE FROM state WHERE key LIKE '%holds%'")`,
      findHome(bot.env).database,
    );
    expect(await runTask()).toMatchObject({ id: parked.id, outcome: "branch" });
    expect(await user.run("git", "-C", repo, "diff", "--name-only", "main", "nightshift/code-quality")).toBe("sum.js");
  });
});

describe.skipIf(!parts.bwrap)("the quota gate", () => {
  async function gated(windows, config = {}) {
    const quota = await startQuotaServer({ windows });
    const scene = await forgeScene({ env: { GLM_API_KEY: KEY } });
    const agent = { command: [process.execPath, join(scene.bot.dir, "agent.mjs")] };
    scene.configure({ providers: [{ kind: "zai", api_url: quota.url, agent }], ...config });
    return { ...scene, quota };
  }

  test.each([
    ["hours from the reset", { fiveHour: { usedPercent: 10, resetsIn: 200 } }],
    ["under five minutes from it", { fiveHour: { usedPercent: 10, resetsIn: 4 } }],
    ["inside the reserve", { fiveHour: { usedPercent: 85, resetsIn: 40 } }],
    [
      "with the week spent behind a fresh window",
      { fiveHour: { usedPercent: 5, resetsIn: 40 }, weekly: { usedPercent: 99, resetsIn: 4000 } },
    ],
  ])("skips %s, with one request and none to the forge", async (_, windows) => {
    const { bot, site, quota } = await gated(windows);
    expect(await bot.json("run")).toMatchObject({ decision: "skip", reason: expect.stringMatching(/\w/), jobs: [] });
    expect(quota.requests).toHaveLength(1);
    expect(site.requests).toEqual([]);
  });

  test("--now overrules the timing but not a spent window", async () => {
    const { runTask, quota } = await gated({ fiveHour: { usedPercent: 100, resetsIn: 200 } });
    expect(await runTask()).toMatchObject({ decision: "skip" });
    quota.set({ fiveHour: { usedPercent: 10, resetsIn: 200 } });
    expect(await runTask()).toMatchObject({ outcome: "pr" });
  });

  test("starts one low task with under 20 minutes to go", async () => {
    const { bot } = await gated(
      { fiveHour: { usedPercent: 10, resetsIn: 15 } },
      { enabled_tasks: ["docs-backfill", "readme-improvements", "code-quality"] },
    );
    const { jobs } = await bot.json("run", "--dry-run");
    expect(jobs).toHaveLength(1);
    expect(jobs[0].task).not.toBe("code-quality");
  });

  test("is read between steps: a window that fills parks the job, and the next allowance finishes it", async () => {
    const { bot, quota, site, repo } = await gated(undefined, { enabled_tasks: ["code-quality"] });
    scriptedProvider(bot.dir, {
      plan: 'answer({ steps: ["x"], files: [], description: "", usage: { tokens: 900_000 } })',
    });
    const run = bot.json("run");
    await expect.poll(() => quota.requests.length, { timeout: 60_000, interval: 5 }).toBe(1);
    quota.set({ fiveHour: { usedPercent: 100, resetsIn: 39 } });
    const [parked] = (await run).jobs;
    expect(parked.outcome).toBe("parked");
    expect(await site.owner.items(repo)).toEqual([]);

    quota.set({ fiveHour: { usedPercent: 10, resetsIn: 200 } });
    expect((await bot.json("run", "--now")).jobs).toMatchObject([{ id: parked.id, outcome: "pr" }]);
    const plans = bot
      .store()
      .journal.of(parked.id)
      .filter(({ event }) => event.type === "step-finished" && event.key.startsWith("plan"));
    expect(plans).toHaveLength(1);
  });

  test("keeps to the schedule's hours", async () => {
    const hour = new Date().getUTCHours();
    const { bot, configure } = await forgeScene();
    configure({ schedule: `0 ${(hour + 12) % 24} * * *` });
    expect(await bot.json("run", "--dry-run")).toMatchObject({
      decision: "skip",
      reason: expect.stringContaining("schedule"),
    });
    configure({ schedule: `0 ${hour},${(hour + 1) % 24} * * *` });
    expect(await bot.json("run", "--dry-run")).toMatchObject({ decision: "run" });
  });

  test("a budget charges an agent that reports nothing its tier's estimate, once a job", async () => {
    const silent = (answer: string) => `console.log(JSON.stringify(${answer}))`;
    const steps = { plan: silent('{ steps: ["x"], files: [], description: "" }'), review: silent("{ passed: true }") };
    const { bot, configure, runTask } = await forgeScene({ steps });
    configure({
      providers: [
        { kind: "budget", tokens_per_day: 150_000, agent: { command: [process.execPath, join(bot.dir, "agent.mjs")] } },
      ],
    });
    expect(await runTask()).toMatchObject({ outcome: "pr" });
    expect(bot.store().spend.since("budget", 0)).toBe(151_000);
    expect(await runTask("edge-case-enum")).toMatchObject({
      decision: "skip",
      reason: expect.stringContaining("spent"),
    });
  });
});
