import { readFileSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { planScene } from "../sources/queue/scene.ts";
import { CLI } from "../support/bot.ts";
import { git } from "../support/git.ts";
import { startModelServer } from "../support/model-server.ts";
import { parts } from "../support/parts.ts";

const runWith = (bot, { input = "", env = {} }, ...args) =>
  execa(process.execPath, [CLI, ...args], {
    cwd: bot.dir,
    env: { ...bot.env, ...env },
    extendEnv: false,
    reject: false,
    input,
  });

describe("the plan commands", () => {
  test("refuse bad usage with its cause, and queue nothing", async () => {
    const { bot, repo } = planScene();
    const cases = [
      [["--risk", "saef"], /--risk: expected one of safe, review, risky.*did you mean "safe"/],
      [["--priority", "urgent"], /priority: expected one of critical/],
      [["--deadline", "soon"], /--deadline: expected a length/],
      [["--after", "plan-9"], /There is no plan "plan-9"/],
      [["--lift", "secrets"], /--lift: expected one of/],
      [["--done", " "], /--done: expected a value/],
      [["--from", "https://me:word@127.0.0.1/a/b"], /no login in it/],
      [["--repo", "someone/else"], /someone\/else is not allowed/],
      [["--repo", bot.userHome], /is not a git repository/],
    ];
    for (const [flags, cause] of cases) {
      const { exitCode, stderr } = await bot.run("plan", "add", "Work", "--repo", repo, ...flags);
      expect([exitCode, stderr]).toEqual([2, expect.stringMatching(cause)]);
    }
    expect(await bot.json("plan", "list")).toEqual([]);
  });

  test("edit in the owner's editor, and keep a text that is refused", async () => {
    const { bot, add } = planScene();
    const id = await add("Old words");
    expect((await bot.run("plan", "approve", id)).stderr).toContain("no done-criterion");
    await runWith(bot, { env: { EDITOR: "echo 'done: make check' >>" } }, "plan", "edit", id);
    expect(await bot.json("plan", "approve", id)).toMatchObject([
      { status: "approved", done: [{ command: "make check" }] },
    ]);
    expect(await bot.json("plan", "priority", id, "HIGH")).toMatchObject({ status: "approved", priority: "high" });

    const { stderr } = await runWith(bot, { env: { EDITOR: "echo 'risc: risky' >>" } }, "plan", "edit", id);
    expect(stderr).toContain('did you mean "risk"');
    expect(readFileSync(/--file (.*)`/.exec(stderr)[1], "utf8")).toContain("risc: risky");
    expect(await bot.json("plan", "edit", id, "New words")).toMatchObject({ status: "pending", title: "New words" });
    await bot.json("plan", "remove", id);
    expect(await add("Another")).toBe("plan-2");
  });
});

describe.skipIf(!parts.bwrap)("plan draft", () => {
  test("puts the agent's questions to the owner, and queues its proposal unapproved", async () => {
    const plan = `const colour = /Which colour\\?\\nA: (\\w+)/.exec(prompt)?.[1];
      answer(colour ? { steps: ["Paint it " + colour], done: ["grep -q " + colour + " wall"], risk: "review", risks: ["Drips"] }
        : { steps: [], questions: ["Which colour?"] })`;
    const { bot, repo, runPlans } = planScene({ steps: { plan } });
    const { stdout, stderr } = await runWith(
      bot,
      { input: "Paint the wall\r\nteal" },
      "plan",
      "draft",
      "--repo",
      repo,
      "--json",
    );
    expect(stderr).toContain("Which colour?");
    expect(await bot.json("plan", "show", JSON.parse(stdout).id)).toMatchObject({
      status: "pending",
      what: "Paint the wall",
      risk: "review",
      risks: ["Drips"],
      done: [{ command: "grep -q teal wall" }],
      phases: [{ prompt: "Paint it teal" }],
    });
    expect(await runPlans()).toEqual([]);
  });

  test("keeps the answers when it is interrupted, and leaves nothing to pay for when it is killed", async () => {
    const plan = `if (prompt.includes("Dawdle")) sh("sleep 100"); answer({ steps: [], questions: ["Colour?", "Coats?"] })`;
    const { bot, repo, runPlans } = planScene({ steps: { plan } });
    const options = { env: bot.env, extendEnv: false, reject: false };
    const asked = execa(process.execPath, [CLI, "plan", "draft", "Paint", "--repo", repo], options);
    asked.stdin.write("teal\n");
    asked.stderr.on("data", (chunk) => chunk.includes("Coats?") && asked.kill("SIGHUP"));
    expect(await asked).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("kept in plan-1") });
    expect((await bot.json("plan", "show", "plan-1")).notes).toBe("Colour? teal");

    const { jobs } = bot.store();
    const killed = bot.run("plan", "draft", "Dawdle", "--repo", repo);
    await vi.waitUntil(() => jobs.unfinished()[0]?.step === "plan#1", { timeout: 100_000 });
    killed.kill("SIGKILL");
    await killed;
    expect(await runPlans()).toEqual([]);
    expect(jobs.list({}).map(({ outcome }) => outcome)).toEqual(["blocked", "answered"]);
  });

  test("ends when the answers do, and says why it cannot start", async () => {
    const { bot, repo, configure } = planScene({
      steps: { plan: 'answer({ steps: ["Guess"], questions: ["Why?"] })' },
    });
    const { id } = await bot.json("plan", "draft", "Paint", "--repo", repo);
    expect((await bot.json("plan", "show", id)).phases).toEqual([{ prompt: "Guess" }]);
    configure({ providers: [] });
    const { exitCode, stderr } = await bot.run("plan", "draft", "Paint", "--repo", repo);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("No provider is configured")]);
  });
});

describe.skipIf(!parts.claude || !parts.bwrap)("a plan with the real Claude Code", () => {
  test("hands over to a fresh context at context_percent, with its edits and its notes", async () => {
    const server = await startModelServer(({ body }) => {
      const conversation = JSON.stringify(body.messages);
      if (conversation.includes("This step: review")) return { answer: { passed: true, feedback: "", issues: [] } };
      const isFirstTurn = !conversation.includes("tool_result");
      if (conversation.includes("half-way-there"))
        return isFirstTurn && conversation.includes("take over")
          ? { shell: "echo second >> log" }
          : conversation.includes("take over")
            ? { answer: { files_modified: ["log"], summary: "Logged" } }
            : { shell: "true", inputTokens: 110_000 };
      return {
        shell: `echo first >> log; echo half-way-there > ${/scratchpad is (\S+?notes\.md)/.exec(conversation)[1]}`,
      };
    });
    onTestFinished(server.close);
    const { repo, queue, runPlans, configure, stepsOf } = planScene({ env: { MODEL_KEY: "dummy-model-credential" } });
    const provider = {
      kind: "budget",
      tokens_per_day: 1e8,
      agent: "claude",
      key_env: "MODEL_KEY",
      model_url: server.url,
    };
    configure({ providers: [provider], plans: { context_percent: 50 } });
    await queue("Log", "--done", "grep -q second log", ["Log twice"]);
    const [job] = await runPlans();
    expect(job).toMatchObject({ outcome: "branch" });
    expect(git(repo, "show", `${job.branch}:log`)).toBe("first\nsecond");
    expect(stepsOf(job.id, "implement").map(({ result }) => result.limit)).toEqual(["context", undefined]);
  });
});
