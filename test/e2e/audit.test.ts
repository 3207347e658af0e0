import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readGate } from "../../src/report/gate/index.ts";
import { commitFiles, git } from "../support/git.ts";
import { startModelServer } from "../support/model-server.ts";
import { parts } from "../support/parts.ts";
import { startQuotaServer } from "../support/quota-server.ts";
import { scriptedProvider } from "../support/scripted-agent.ts";
import { forgeScene, localScene } from "../support/site.ts";
import { timedScene } from "./spending-rig.ts";

const SPEC = "# Sum\n\nIt adds numbers.\nIt subtracts numbers.\n";
const FINDING = {
  severity: "high",
  title: "No subtraction",
  file: "SPEC.md",
  line: 3,
  quote: "It subtracts numbers.",
  recommendation: "Add it.",
};
const task = (title, risk = "safe") => ({ title, what: `Please: ${title}`, risk });

/** The auditor gives the answer whose place is the number of tasks done, which it counts in the checkout. */
const auditor = (...answers) => `
  const answers = ${JSON.stringify(answers)};
  const done = fs.existsSync("done") ? fs.readdirSync("done").length : 0;
  const { score, ...rest } = answers.find((one) => one.after === done) ?? answers[done];
  answer({ scores: { fit: score }, findings: [], tasks: [], ...rest })`;
const TITLE = "const title = /<task>\\n(.*)/.exec(prompt)[1];";
const FINISH = 'answer({ files_modified: [], summary: "Done" })';
const DO_TASK = `${TITLE} write("done/" + title + ".txt", title + "\\n");`;

function scene(audit, implement = `${DO_TASK} ${FINISH}`, more = {}) {
  const made = localScene({ steps: { audit, implement }, ...more, files: { "SPEC.md": SPEC, ...more.files } });
  const { bot, repo } = made;
  const args = ["audit", "--repo", repo, "--spec", "SPEC.md", "--dimensions", "fit"];
  const folder = (job) => join(bot.home, "reports", "audits", job.task);
  return {
    ...made,
    args,
    auditNow: async (...options) => (await bot.json(...args, "--now", ...options)).jobs[0],
    documents: (job) => readdirSync(folder(job)).map((name) => readFileSync(join(folder(job), name), "utf8")),
    kept: (job) => git(join(bot.home, "jobs", `${job.id}.git`), "log", "--format=%s", "work").split("\n"),
    branches: () => git(repo, "branch", "--list", "nightshift/*"),
  };
}

describe("the audit loop's exits", () => {
  test("the threshold: one pull request that keeps each task's commit, and leaves risky tasks alone", async () => {
    const findings = [FINDING, { ...FINDING, title: "Invented", file: "sum.js", quote: "a * b" }];
    const tasks = [task("Add minus"), task("Drop the table", "risky"), task("Rename it, fixes #1", "REVIEW")];
    const audit = auditor({ score: 6, findings, tasks }, { after: 2, score: 9.5 });
    const { bot, site, repo } = await forgeScene({
      steps: { audit, implement: `${DO_TASK} ${FINISH}` },
      files: { "SPEC.md": SPEC },
    });

    const { jobs } = await bot.json("audit", "--repo", repo, "--spec", "SPEC.md", "--dimensions", "fit", "--now");

    const [job] = jobs;
    expect(job).toMatchObject({ outcome: "pr", reason: expect.stringContaining("reached the threshold") });
    const pulls = await site.owner.items(repo);
    expect(pulls).toHaveLength(1);
    expect(pulls[0].body).toMatch(
      /Review closely[\s\S]*model's opinion[\s\S]*\| fit \| 6 \| 9.5 \|[\s\S]*## Not proven/,
    );
    expect(pulls[0].body).not.toMatch(/fixes #1|No subtraction|Drop the table/);
    const subjects = git(join(bot.home, "jobs", `${job.id}.git`), "log", "--format=%s", "work").split("\n");
    expect(subjects.slice(0, 2)).toEqual([
      expect.stringMatching(/^\[night-shift\] Rename it, .* \(audit-001\)$/),
      "[night-shift] Add minus (audit-001)",
    ]);

    const read = (name) => readFileSync(join(bot.home, "reports", "audits", job.task, name), "utf8");
    expect(read("audit-001.md")).toMatch(
      /No subtraction\n\n`SPEC.md:4`[\s\S]*Left out: 1 finding[\s\S]*\[risky\] Drop the table[\s\S]*Not met/,
    );
    expect(read("audit-001.md")).not.toContain("Invented");
    expect(read("audit-002.md")).toMatch(
      /6 to 9.5 \(\+3.5\)[\s\S]*No longer found: No subtraction[\s\S]*reached the threshold/,
    );
    expect(readGate(bot.store().journal.of(job.id), { now: 0 })).toMatchObject({ green: true, goalposts: [] });
    expect(await bot.json("audit", "--list")).toEqual([]);
  });

  test("the iteration limit: the work so far is delivered, and says that it falls short", async () => {
    const { repo, auditNow, documents } = scene(
      auditor({ score: 5, tasks: [task("One")] }, { score: 6, tasks: [task("Two")] }),
    );
    const job = await auditNow("--max-iterations", "2");
    expect(job).toMatchObject({
      outcome: "branch",
      reason: expect.stringMatching(/iteration limit of 2.*short of 9.5/),
    });
    expect(git(repo, "log", "--format=%s", job.branch)).toBe("[night-shift] One (audit-001)\nStart");
    expect(documents(job)).toHaveLength(2);
  });

  test("a high finding that survives two cycles blocks it, whatever the score", async () => {
    const answers = [5, 6, 10].map((score) => ({
      score,
      findings: [{ ...FINDING, title: `Worded ${score}` }],
      tasks: [task(`Try ${score}`)],
    }));
    const { auditNow, documents, branches } = scene(auditor(...answers));
    const job = await auditNow();
    expect(job).toMatchObject({ outcome: "blocked", reason: expect.stringContaining("survived two cycles") });
    expect([documents(job).length, branches()]).toEqual([3, ""]);
  });

  test("a falling score reverts the last cycle and blocks it", async () => {
    const { bot, auditNow, kept, branches } = scene(
      auditor({ score: 5, tasks: [task("Good")] }, { score: 7, tasks: [task("Bad")] }, { score: 6.9 }),
    );
    const job = await auditNow();
    expect(job).toMatchObject({ outcome: "blocked", reason: expect.stringContaining("fell from 7 to 6.9") });
    expect([kept(job), branches()]).toEqual([["[night-shift] Good (audit-001)", "Start"], ""]);
    expect((await bot.run("report", job.id, "--md")).stdout).toMatch(/^# Blocked/);
  });

  test("tests that regress block it, and two like rounds are not followed by a third", async () => {
    const implement = `${DO_TASK} if (title === "Bad") write("sum.js", "exports.sum = () => 0;\\n"); ${FINISH}`;
    const { bot, auditNow, kept, documents } = scene(
      auditor({ score: 5, tasks: ["Good", "Bad", "Later"].map((title) => task(title)) }),
      implement,
    );
    const job = await auditNow();
    expect(job).toMatchObject({ outcome: "blocked", reason: expect.stringMatching(/Tests regressed.*stuck loop/) });
    expect(kept(job)).toEqual(["[night-shift] Good (audit-001)", "Start"]);
    expect(documents(job)[0]).toMatch(/## Exit condition\n\nTests regressed/);
    const started = bot
      .store()
      .journal.of(job.id)
      .filter(({ event }) => event.type === "step-started" && event.key.startsWith("implement"));
    expect(started).toHaveLength(3);
  });

  test("a test that one task mended and the next breaks has regressed too", async () => {
    const implement = `${TITLE} write("sum.js", title === "Mend" ? "exports.sum = (a, b) => a + b;\\n" : "exports.sum = () => 1;\\n"); ${FINISH}`;
    const { auditNow } = scene(auditor({ score: 5, tasks: [task("Mend"), task("Break")] }), implement, {
      files: { "sum.js": "exports.sum = () => 0;\n" },
      config: { max_review_iterations: 1 },
    });
    expect(await auditNow()).toMatchObject({ outcome: "blocked", reason: expect.stringContaining("Tests regressed") });
  });

  test("two cycles of the same work with no gain are a stuck loop", async () => {
    const implement = `fs.appendFileSync("README.md", "It is quick and small.\\n"); ${FINISH}`;
    const { auditNow } = scene(auditor({ score: 5, tasks: [task("Improve the README")] }), implement);
    expect(await auditNow()).toMatchObject({ outcome: "blocked", reason: expect.stringContaining("stuck loop") });
  });

  test("the executor cannot edit the spec, nor the auditor anything", async () => {
    const audit = `try { write("sum.js", "") } catch {}; ${auditor({ score: 5, tasks: [task("Lower the bar")] })}`;
    const { auditNow, kept, documents } = scene(audit, `${DO_TASK} write("SPEC.md", "It adds.\\n"); ${FINISH}`);
    const job = await auditNow();
    expect(job).toMatchObject({ outcome: "report", url: expect.stringMatching(/audit-001.md$/) });
    expect(kept(job)).toEqual(["Start"]);
    expect(documents(job)[0]).toContain("The spec, SPEC.md, cannot be edited");
  });

  test("checks that pass only with the base's settings leave the gate red", async () => {
    const implement = `${DO_TASK} write("check.sh", "exit 1\\n"); ${FINISH}`;
    const { auditNow, branches } = scene(auditor({ score: 5, tasks: [task("One")] }, { score: 10 }), implement, {
      files: { "check.sh": "node sum.test.js\n" },
      config: { checks: ["sh check.sh"] },
    });
    expect(await auditNow()).toMatchObject({ outcome: "partial", reason: expect.stringContaining("The gate is red") });
    expect(branches()).toBe("");
  });

  test("a score that is missing or out of range is no score, so the work before it is not delivered", async () => {
    const { auditNow } = scene(auditor({ score: 5, tasks: [task("One")] }, { score: 95 }));
    expect(await auditNow()).toMatchObject({ outcome: "partial", reason: expect.stringContaining("no usable answer") });
  });
});

test("a queued audit is previewed, runs out of quota, and ends the next night on a base that has moved", async () => {
  const steps = {
    audit: auditor({ score: 5, tasks: [task("One"), task("Two")] }, { after: 2, score: 10 }),
    implement: `${DO_TASK} answer({ files_modified: [], summary: "Done", usage: { tokens: 90_000 } })`,
  };
  const { bot, repo, args, configure } = scene(steps.audit, steps.implement);
  const { id } = await bot.json(...args);
  expect(await bot.json(...args)).toEqual({ id });
  expect((await bot.json("run", "--now", "--plans", "--dry-run")).jobs).toMatchObject([
    { task: id, outcome: "planned" },
  ]);
  expect(existsSync(join(bot.home, "jobs"))).toBe(false);

  configure({ providers: [{ ...scriptedProvider(bot.dir, steps), tokens_per_day: 50_000 }] });
  const [first] = (await bot.json("run", "--now", "--plans")).jobs;
  expect(first).toMatchObject({ task: id, outcome: "parked" });

  commitFiles(repo, { "other.txt": "The owner's work\n" }, "Meanwhile");
  configure({ tasks_per_run: 0 });
  const [second] = (await bot.json("run")).jobs;
  expect(second).toMatchObject({ id: first.id, outcome: "branch" });
  expect(git(repo, "log", "--format=%s", second.branch).split("\n")).toEqual([
    "[night-shift] Two (audit-001)",
    "[night-shift] One (audit-001)",
    "Meanwhile",
    "Start",
  ]);
  expect(readGate(bot.store().journal.of(first.id), { now: 0 })?.tree).toBe(
    git(repo, "rev-parse", `${second.branch}^{tree}`),
  );
});

test("the night's budget makes an audit wait, and three checkpoints with no gain stop it", async () => {
  const tasks = ["One", "Two", "Three", "Four"].map((title) => task(title));
  const { bot, repo, pass } = timedScene({
    steps: { audit: auditor({ score: 5, tasks }), implement: FINISH },
    files: { "SPEC.md": SPEC },
    config: { plans: { night_tokens: 1000 } },
  });
  const run = async () => (await bot.json("run", "--now", "--plans")).jobs;
  await bot.json("audit", "--repo", repo, "--spec", "SPEC.md", "--dimensions", "fit");
  const [{ id, ...first }] = await run();
  expect(first).toMatchObject({ outcome: "waiting", reason: expect.stringContaining("night's budget") });
  expect(await run()).toEqual([]);

  const nights = [];
  for (let night = 0; night < 3; night++) {
    pass(24 * 60);
    nights.push(...(await run()));
  }
  expect(nights).toMatchObject([
    { id, outcome: "waiting" },
    { id, outcome: "waiting" },
    { id, outcome: "partial", reason: expect.stringContaining("3 checkpoints in a row brought no gain") },
  ]);
});

test("a manifest's audit loop runs once on the repo that holds it, and cannot name a file outside that", async () => {
  const { bot, repo } = scene(auditor({ score: 8 }));
  const manifest = join(repo, "NIGHT_SHIFT_MANIFEST.yaml");
  writeFileSync(join(bot.userHome, "diary.md"), "Private\n");
  writeFileSync(manifest, "audit_loop: { spec_path: ../home/diary.md }\n");
  expect((await bot.run("plan", "import", manifest)).stderr).toContain("diary.md is outside the repo");

  writeFileSync(manifest, "audit_loop: { spec_path: SPEC.md, score_threshold: 8, dimensions: [fit] }\n");
  const { audit } = await bot.json("plan", "import", manifest);
  expect(bot.store().state.get(`audit:${audit.id}`)).toMatchObject({ repo, maxIterations: 10 });
  expect((await bot.json("run", "--now", "--plans")).jobs).toMatchObject([{ task: audit.id, outcome: "no-changes" }]);
  expect((await bot.json("plan", "import", manifest)).audit).toEqual({ id: audit.id, action: "skipped" });
});

test.skipIf(!parts.claude || !parts.bwrap)("an audit goes through the real Claude Code", async () => {
  let audits = 0;
  const server = await startModelServer(({ body }) => {
    const conversation = JSON.stringify(body.messages);
    if (conversation.includes("This step: audit")) {
      const first = { scores: { fit: 5 }, findings: [FINDING], tasks: [task("Add minus")] };
      return { answer: audits++ === 0 ? first : { scores: { fit: 10 }, findings: [], tasks: [] } };
    }
    if (conversation.includes("tool_result")) return { answer: { files_modified: ["sum.js"], summary: "Add minus" } };
    return { shell: "echo 'exports.minus = (a, b) => a - b;' >> sum.js" };
  });
  onTestFinished(server.close);
  const quota = await startQuotaServer({ modelUrl: server.url });
  const { repo, auditNow } = scene("", "", {
    env: { GLM_API_KEY: "dummy-glm-key-0123456789" },
    config: { providers: [{ kind: "zai", api_url: quota.url }] },
  });
  const job = await auditNow();
  expect(job.outcome).toBe("branch");
  expect(git(repo, "show", job.branch)).toMatch(/\[night-shift\] Add minus \(audit-001\)[\s\S]*\+exports.minus/);
  expect(server.requests[0].tools).not.toContain("Edit");
});

test("bad requests are refused with their cause, and a waiting audit can be removed", async () => {
  const { bot, repo, args } = scene("");
  writeFileSync(join(bot.dir, "empty.md"), "\n");
  const refusals = await Promise.all(
    [
      [...args, "--threshold", "95"],
      ["audit", "--repo", repo, "--spec", "nowhere.md"],
      ["audit", "--repo", repo, "--spec", "empty.md"],
      ["audit", "--repo", "stranger/app", "--spec", "SPEC.md"],
    ].map((line) => bot.run(...line)),
  );
  expect(refusals.map(({ exitCode, stderr }) => `${exitCode} ${stderr}`)).toEqual(
    [/^2 .*--threshold.*10/, /^2 .*no spec at/, /^2 .*is empty/, /^2 .*not allowed/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
  const { id } = await bot.json(...args);
  expect(await bot.json("audit", "--list")).toMatchObject([{ id, spec: "SPEC.md", state: "queued" }]);
  await bot.run("audit", "--remove", id);
  expect(await bot.json("audit", "--list")).toEqual([]);
});
