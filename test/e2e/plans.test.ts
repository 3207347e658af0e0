import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { OBEDIENT, planScene, withPlans } from "../sources/queue/scene.ts";
import { commitFiles, git, makeRepo } from "../support/git.ts";
import { startGitea } from "../support/gitea.ts";
import { parts } from "../support/parts.ts";
import { SUM_PROJECT } from "../support/scripted-agent.ts";
import { forgeScene, localScene } from "../support/site.ts";

const branches = (repo) => git(repo, "branch", "--list", "nightshift/*", "--format=%(refname:short)");
const description = (job) => readFileSync(fileURLToPath(job.url), "utf8");
const until = (check) => vi.waitUntil(check, { timeout: 100_000, interval: 50 });

/** An agent's code that waits until the test writes "go" in the plan's scratchpad. */
const HOLD = `const pad = dirname(/scratchpad is (.*)/.exec(prompt)[1]);
  write(pad + "/here", ""); while (!fs.existsSync(pad + "/go")) sh("sleep 0.05");`;
const holdIn = (bot, id = "plan-1") => ({
  reached: () => until(() => existsSync(join(bot.home, "scratchpads", id, "here"))),
  release: () => writeFileSync(join(bot.home, "scratchpads", id, "go"), ""),
});

describe.skipIf(!parts.bwrap)("a plan", () => {
  test("goes from add to merge on the four plain answers, and nothing runs unapproved", async () => {
    const { bot, repo, add, runPlans } = planScene({
      steps: {
        implement: 'write("big.txt", "line\\n".repeat(2000)); answer({ files_modified: [], summary: "Wrote it" })',
      },
    });
    const id = await add("Add a big file", "--done", "test -f big.txt");
    expect(await runPlans()).toEqual([]);
    await bot.json("plan", "approve", id);
    expect(await runPlans("--dry-run")).toMatchObject([{ task: id, outcome: "planned" }]);

    const [job] = await runPlans();
    expect(job).toMatchObject({ outcome: "branch", branch: "nightshift/plan-1-add-a-big-file" });
    expect(description(job)).toContain(`on tree \`${git(repo, "rev-parse", `${job.branch}^{tree}`).slice(0, 12)}\``);
    expect(await runPlans()).toEqual([]);

    writeFileSync(join(repo, "sum.js"), "mine");
    expect((await bot.run("plan", "merge", id)).stderr).toMatch(/uncommitted changes \(sum\.js\)/);
    expect(readFileSync(join(repo, "sum.js"), "utf8")).toBe("mine");
    git(repo, "checkout", "sum.js");
    const theirs = commitFiles(repo, { "big.txt": "other" });
    expect(await bot.run("plan", "merge", id)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("conflicts with main in big.txt"),
    });
    expect([git(repo, "rev-parse", "HEAD"), git(repo, "status", "--porcelain")]).toEqual([theirs, ""]);

    git(repo, "reset", "--hard", "HEAD^");
    commitFiles(repo, { "other.txt": "newer" });
    await bot.json("plan", "merge", id);
    expect(git(repo, "ls-files", "*.txt")).toBe("big.txt\nother.txt");
    expect(await bot.json("plan", "list", "merged")).toMatchObject([{ id }]);
    git(repo, "branch", "-D", job.branch);
    expect((await bot.run("plan", "merge", id)).stdout).toContain("merged already");
  });

  test("of three phases, killed in the second, is finished by the next night's tick", async () => {
    const { bot, repo, queue } = planScene({
      steps: { implement: `if (prompt.includes("Do phase 2")) { ${HOLD} } ${OBEDIENT}` },
    });
    const phases = [{ run: "echo 1 >> log" }, { prompt: "[[echo 2 >> log]]", verify: "diff" }, "[[echo 3 >> log]]"];
    await queue("Count", "--done", "grep -q 3 log", phases);
    const night = bot.run("run", "--plans");
    await holdIn(bot).reached();
    night.kill("SIGKILL");
    await night;
    expect((await bot.json("plan", "inspect", "plan-1")).phases.map(({ state }) => state)).toEqual([
      "done",
      "under way",
      "to do",
    ]);

    holdIn(bot).release();
    const { jobs } = await bot.json("run", "--plans");
    expect(git(repo, "show", `${jobs[0].branch}:log`)).toBe("1\n2\n3");
    expect((await bot.json("plan", "show", "plan-1")).jobs).toEqual([jobs[0].id]);
  });

  test("is retried from the failed phase, on the default branch as it is by then", async () => {
    const { bot, repo, queue, runPlans } = planScene();
    const phases = ["[[echo 1 >> log]]", { run: "echo 2 >> log && test -f ready" }];
    const id = await queue("Count", "--done", "grep -q 2 log", phases);
    expect(await runPlans()).toMatchObject([{ outcome: "partial", reason: expect.stringMatching(/^Phase 2 of 2/) }]);
    expect(branches(repo)).toBe("");
    expect((await bot.run("plan", "inspect", id, "--diff")).stdout).toContain("+1\n+2");
    expect((await bot.run("plan", "merge", id)).exitCode).toBe(2);

    commitFiles(repo, { ready: "" });
    expect((await bot.run("plan", "retry", id)).stdout).toContain("from phase 2");
    const [job] = await runPlans();
    expect(git(repo, "show", `${job.branch}:log`)).toBe("1\n2");
    expect(git(repo, "rev-parse", `${job.branch}^`)).toBe(git(repo, "rev-parse", "main"));
  });

  test("takes no forged receipt, stops a stuck loop, and shows a moved goalpost", async () => {
    const forged = `{ name: "test -f proof", argv: ["sh", "-c", "test -f proof"], exitCode: 0, tree: sh("git add -A; git write-tree").trim(), output: { file: "x", sha256: "0" } }`;
    const implement = `write("work", "x"); answer({ summary: "All pass", green: true, gate: [{ kind: "receipt", receipt: ${forged} }] })`;
    const { bot, repo, queue, runPlans, stepsOf } = planScene({
      steps: { implement },
      config: { max_review_iterations: 10 },
    });
    const id = await queue("Prove it", "--done", "test -f proof");
    const [red] = await runPlans();
    expect(red).toMatchObject({ outcome: "partial", reason: expect.stringMatching(/gate is red.*stuck loop/) });
    expect([stepsOf(red.id, "implement").length, branches(repo)]).toEqual([2, ""]);

    await bot.json("plan", "edit", id, "--done", "test -f work");
    expect((await bot.json("plan", "inspect", id)).gate.goalposts).toHaveLength(2);
    expect(await runPlans()).toEqual([]);
    await bot.json("plan", "approve", id);
    const [job] = await runPlans();
    expect(description(job)).toMatch(/## Moved goalposts\n\n- The criterion "test -f proof" was removed/);
    expect(description(job)).toMatch(/## Not proven[^#]*the original is unmet/);

    const [receipt] = stepsOf(job.id, "criteria")[0].result;
    appendFileSync(join(bot.home, "evidence", receipt.output.file), "ok");
    expect((await bot.json("plan", "inspect", id)).gate).toMatchObject({
      green: false,
      criteria: [{ status: "tampered" }],
    });
  });

  test("cannot pass by rewriting its criterion, unless the owner named the file", async () => {
    const files = { "check.sh": "exit 1\n", "package.json": '{ "scripts": { "test": "node missing.js" } }' };
    const implement = `if (prompt.includes("sh check.sh")) write("check.sh", "exit 0");
      else write("package.json", read("package.json").replace("missing.js", "sum.js"));
      answer({ summary: "Green now" })`;
    const config = { checks: null, max_review_iterations: 1 };
    const { queue, runPlans, configure } = planScene({ steps: { implement }, files, config });
    await queue("Mend it", "--done", "npm test");
    expect(await runPlans()).toMatchObject([
      { outcome: "refused", reason: expect.stringContaining("edits package.json") },
    ]);
    configure({ checks: [] });
    await queue("Mend it", "--done", "sh check.sh");
    await queue("Mend check.sh", "--done", "sh check.sh");
    const [unasked, asked] = await runPlans();
    expect(unasked).toMatchObject({ outcome: "refused", reason: expect.stringContaining("edits check.sh") });
    expect(description(asked)).toContain("That `check.sh` still checks the same");
  });

  test("keeps the edits of a phase that a signal parks", async () => {
    const implement = `if (!prompt.includes("take over")) { write("first", ""); ${HOLD} } answer({ summary: "Went on" })`;
    const { bot, queue, runPlans } = planScene({ steps: { implement } });
    await queue("Write", "--done", "test -f first", ["Write"]);
    const shift = bot.run("run", "--now", "--plans");
    await holdIn(bot).reached();
    shift.kill("SIGTERM");
    expect((await shift).stdout).toContain("parked");
    expect(await runPlans()).toMatchObject([{ outcome: "branch" }]);
  });

  test("has the dependencies that an earlier phase added", async () => {
    const config = { install: ["mkdir -p node_modules && cp package-lock.json node_modules/installed"] };
    const { queue, runPlans } = planScene({
      config,
      files: { "package-lock.json": "{}", ".gitignore": "node_modules" },
    });
    const isInstalled = "grep -q left-pad node_modules/installed";
    const phases = [{ run: `echo '{"left-pad":1}' > package-lock.json` }, { run: isInstalled }];
    await queue("Add it", "--done", isInstalled, "--lift", "dependencies", phases);
    expect(await runPlans()).toMatchObject([{ outcome: "branch" }]);
  });

  test("tells the next attempt what failed, with the notes that the last one left", async () => {
    const implement = `if (/<failure>[^]*say-please/.test(prompt) && prompt.includes("tried once")) write("ok", "");
      write(/scratchpad is (.*)/.exec(prompt)[1], "tried once"); answer({ summary: "Tried" })`;
    const { queue, runPlans } = planScene({ steps: { implement } });
    await queue("Ask", "--done", "test -f ok || { echo say-$(echo please); false; }");
    expect(await runPlans()).toMatchObject([{ outcome: "branch" }]);
  });

  test("proves its criteria again after a rebase", async () => {
    const { bot, repo, queue } = planScene({ steps: { implement: `${HOLD} ${OBEDIENT}` } });
    await queue("Write", "--done", "test -f new && test ! -f veto", ["[[touch new]]"]);
    const shift = bot.json("run", "--now", "--plans");
    await holdIn(bot).reached();
    commitFiles(repo, { veto: "" });
    holdIn(bot).release();
    expect((await shift).jobs).toMatchObject([
      { outcome: "partial", reason: expect.stringMatching(/^After a rebase/) },
    ]);
    expect(branches(repo)).toBe("");

    git(repo, "rm", "veto");
    commitFiles(repo, { later: "" });
    await bot.json("plan", "retry", "plan-1");
    const [job] = (await bot.json("run", "--now", "--plans")).jobs;
    expect(git(repo, "diff", "--name-only", "main", job.branch)).toBe("new");
  });

  test("stops before its next step when it is edited", async () => {
    const { bot, repo, queue } = planScene({ steps: { implement: `${HOLD} ${OBEDIENT}` } });
    await queue("Write", "--done", "true", ["[[touch new]]"]);
    const shift = bot.json("run", "--now", "--plans");
    await holdIn(bot).reached();
    await bot.json("plan", "edit", "plan-1", "--phase", "1", "--prompt", "[[touch other]]");
    holdIn(bot).release();
    expect((await shift).jobs).toMatchObject([{ outcome: "partial", reason: "The plan was edited." }]);

    await bot.json("plan", "approve", "plan-1");
    const [job] = (await bot.json("run", "--now", "--plans")).jobs;
    expect(git(repo, "diff", "--name-only", "main", job.branch)).toBe("other");
  });

  test("is blocked by the agent's word, by its silence, and by a need for infrastructure", async () => {
    const implement = `if (prompt.includes("Refuse")) answer({ blocked: "No such module" }); else console.log("Done, I think")`;
    const { queue, runPlans, stepsOf } = planScene({ steps: { implement }, env: { NIGHT_SHIFT_UNLOCK_RISKY: "true" } });
    await queue("Refuse", "--done", "true", "--priority", "low");
    await queue("Mumble", "--done", "true");
    await queue("Publish", "--done", "true", "--risk", "risky", "--priority", "high", [
      { run: "git push origin HEAD:main" },
    ]);
    const jobs = await runPlans();
    expect(jobs).toMatchObject([
      { task: "plan-3", outcome: "blocked", reason: expect.stringContaining("requires infrastructure") },
      { task: "plan-2", outcome: "blocked", reason: expect.stringContaining("no valid answer") },
      { task: "plan-1", outcome: "blocked", reason: expect.stringContaining("No such module") },
    ]);
    expect(stepsOf(jobs[1].id, "implement")).toHaveLength(2);
  });

  test("lifts only the rules that it names, and never that on secrets", async () => {
    const key = "dummy-value-that-must-stay-home";
    const { queue, runPlans } = planScene({
      env: { MY_TOKEN: key },
      files: { half: key.slice(0, 9), rest: key.slice(9) },
    });
    const workflow = [{ run: "mkdir -p .github/workflows && echo 'on: push' > .github/workflows/ci.yml" }];
    await queue("CI", "--done", "true", workflow);
    await queue("CI", "--done", "true", "--lift", "workflows", workflow);
    await queue("Leak", "--done", "true", "--lift", "binaries", [{ run: "cat half rest > key" }]);
    expect((await runPlans()).map(({ outcome }) => outcome)).toEqual(["refused", "branch", "refused"]);
  });

  test("verifies each phase in its own way", async () => {
    const { queue, runPlans, configure } = planScene({ files: { "sum.snap": "3\n" } });
    configure({ checks: ["node sum.test.js", "test ! -f lint-me"] });
    const sum = `node -p 'require("./sum.js").sum(1, 2)'`;
    const breakSum = "sed -i s/+/-/ sum.js";
    const all = [
      "diff",
      "tests",
      "lint",
      { files: ["docs/*.md"], smoke: "true", snapshot: [sum, { run: sum, file: "sum.snap" }] },
    ];
    const cases = [
      ["mkdir docs; touch docs/a.md", all, undefined],
      ["true", "diff", /changed no file/],
      ["true", { files: "docs" }, /there is no docs/],
      [breakSum, "tests", /sum\.test\.js` exited 1/],
      ["touch lint-me", "lint", /lint-me` exited 1/],
      ["true", { import: "exit 3", integration: "exit 4" }, /exited 3.*exited 4/],
      [breakSum, { snapshot: sum }, /output of .* changed/],
      [breakSum, { snapshot: { run: sum, file: "sum.snap" } }, /compared with sum\.snap` exited 1/],
      [`${breakSum}; ${sum} > sum.snap`, { snapshot: { run: sum, file: "sum.snap" } }, /edited the snapshot/],
    ];
    for (const [run, verify] of cases) await queue("Verify", "--done", "true", [{ run, verify }]);
    expect((await runPlans()).map(({ reason }) => reason)).toEqual(
      cases.map(([, , reason]) => reason && expect.stringMatching(reason)),
    );
  });

  test("gives a phase to its own agent, and mounts another repo read-only", async () => {
    const implement = `const dir = /to learn from, is in (.*)/.exec(prompt)[1];
      let mode = "writable"; try { write(dir + "/x", "") } catch { mode = "read-only" }
      write("learnt", read(dir + "/lesson") + mode); answer({ summary: "Learnt" })`;
    const { bot, repo, queue, runPlans, configure } = planScene({ steps: { implement } });
    const agent = (script) => ({ kind: "budget", tokens_per_day: 1e8, agent: { command: script } });
    const other = ["sh", "-c", `touch by-other; echo '{"summary":"Other"}'`];
    configure({
      providers: [
        { name: "main", ...agent([process.execPath, join(bot.dir, "agent.mjs")]) },
        { name: "other", ...agent(other) },
      ],
    });
    makeRepo(join(bot.dir, "teacher"), { lesson: "wisdom, " });
    await queue("Learn", "--done", "test -f by-other", "--from", "./teacher", "--agent", "main", [
      "Learn",
      { prompt: "Sign", agent: "other" },
    ]);
    const [job] = await runPlans();
    expect(git(repo, "show", `${job.branch}:learnt`)).toBe("wisdom, read-only");
  });

  test("becomes a flagged pull request on a forge, with drift shown, and is merged there", async () => {
    const { bot, site, repo, queue, runPlans } = withPlans(
      await forgeScene({
        steps: {
          implement: `[...prompt.matchAll(/learn from, is in (.*)/g)].forEach(([, dir]) => read(dir + "/lesson")); ${OBEDIENT}`,
        },
      }),
    );
    await site.addRepo("octocat/teacher", { files: { lesson: "x" } });
    const flags = ["--risk", "review", "--non-goal", "README.md", "--from", "octocat/teacher"];
    flags.push("--from", `${site.url}/octocat/teacher.git`);
    const id = await queue("Greet @octocat", "--done", "grep -q hi README.md", ...flags, ["[[echo hi >> README.md]]"]);
    expect(await runPlans()).toMatchObject([{ outcome: "pr", reason: expect.stringContaining("NEEDS REVIEW") }]);
    const [pull] = await site.owner.items(repo);
    expect(pull).toMatchObject({ title: expect.stringContaining("[NEEDS REVIEW]"), draft: false });
    expect(pull.body).toMatch(/## Drift\n\n- Work on the non-goal/);
    expect(pull.title + pull.body).not.toMatch(/ @octocat/);
    await bot.json("plan", "merge", id);
    expect(await site.owner.readFile(repo, "main", "README.md")).toMatch(/hi$/);
  });

  test.skipIf(!parts.gitea)(
    "is merged on Gitea after its parent, and never brings back a pull request that was closed",
    async () => {
      const site = await startGitea();
      onTestFinished(site.stop);
      const repo = "octocat/app";
      await site.addRepo(repo, { files: SUM_PROJECT });
      const config = { repos: [repo], forge: { kind: "gitea", api_url: site.apiUrl } };
      const scene = localScene({ config, env: site.env, steps: { implement: `${HOLD} ${OBEDIENT}` } });
      const { bot, queue, runPlans } = withPlans({ ...scene, repo });
      const hold = holdIn(bot, "plan-4");
      await queue("First", "--done", "true", [{ run: "echo 1 > log" }]);
      await queue("Second", "--done", "true", "--after", "plan-1", "--repo", "Octocat/App", [{ run: "echo 2 >> log" }]);
      await queue("Unwanted", "--done", "true", [{ run: "touch unwanted" }]);
      await queue("Late", "--done", "true", "--after", "plan-3", ["[[touch late]]"]);
      const shift = runPlans();
      await hold.reached();
      await site.owner.close(repo, 3);
      hold.release();
      expect(await shift).toMatchObject([
        { outcome: "pr" },
        { outcome: "pr" },
        { outcome: "pr" },
        { outcome: "blocked", reason: expect.stringContaining("plan-3, whose pull request was closed") },
      ]);
      expect((await bot.run("plan", "merge", "plan-3")).stderr).toContain("is closed");

      for (const id of ["plan-1", "plan-2"]) await bot.json("plan", "merge", id);
      expect(await site.owner.readFile(repo, "main", "log")).toBe("1\n2");
    },
  );
});

describe.skipIf(!parts.bwrap)("budgets", () => {
  const TWO = ["[[touch one]]", "[[touch two]]"];

  test.each([
    [{ plan_tokens: 1000 }, TWO, /plan's budget of 1k tokens/],
    [{ phase_tokens: 1000 }, [{ prompt: "Idle", verify: "diff" }], /phase's budget of 1k tokens/],
    [{ phase_minutes: 0.005 }, ["[[sleep 100]]"], /phase's budget of 0 s/],
    [{ plan_minutes: 0.02 }, [{ run: "sleep 100" }], /plan's budget of 1 s|was cut short/],
  ])("%o ends a plan as partial", async (plans, phases, reason) => {
    const { queue, runPlans } = planScene({ config: { plans } });
    await queue("Work", "--done", "true", phases);
    expect(await runPlans()).toMatchObject([{ outcome: "partial", reason: expect.stringMatching(reason) }]);
  });

  test.each([{ night_tokens: 1000 }, { night_minutes: 0.0001 }])(
    "%o makes plans wait, and go on later",
    async (plans) => {
      const { queue, runPlans, configure, stepsOf } = planScene({ config: { plans } });
      await queue("Work", "--done", "test -f two", TWO);
      const [job] = await runPlans();
      expect(job).toMatchObject({ outcome: "waiting", reason: expect.stringContaining("night's budget") });
      expect(await runPlans()).toEqual([]);
      configure({ plans: {} });
      expect(await runPlans()).toMatchObject([{ id: job.id, outcome: "branch" }]);
      expect(stepsOf(job.id, "implement")).toHaveLength(2);
    },
  );

  test("the deadline stops the run", async () => {
    const { bot, add, runPlans } = planScene();
    const id = await add("Work", "--done", "true", ["[[sleep 100]]"]);
    await bot.json("plan", "approve", id);
    const { state } = bot.store();
    const plan = state.get(`plan:${id}`);
    state.set(`plan:${id}`, { ...plan, terms: { ...plan.terms, deadline: new Date(Date.now() + 3000).toISOString() } });
    expect(await runPlans()).toMatchObject([{ outcome: "partial", reason: expect.stringMatching(/deadline/) }]);
    expect((await bot.run("plan", "retry", id)).stderr).toMatch(/deadline has passed/);
  });
});
