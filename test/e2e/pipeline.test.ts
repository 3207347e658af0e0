import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { commitFiles, git, makeRepo } from "../support/git.ts";
import { parts } from "../support/parts.ts";
import { SUM_PROJECT } from "../support/scripted-agent.ts";
import { forgeScene, localScene } from "../support/site.ts";
import { writeFiles } from "../support/temp.ts";

const DONE = 'answer({ files_modified: [], summary: "Convert both" })';
const GOOD = 'write("sum.js", "exports.sum = (a, b) => +a + +b;\\n")';
const stepsOf = (bot, id) =>
  bot
    .store()
    .journal.of(id)
    .flatMap(({ event }) => (event.type === "step-finished" ? event.key : []));
const description = (job) => readFileSync(fileURLToPath(job.url), "utf8");

describe.skipIf(!parts.bwrap)("a pull request task", () => {
  test("delivers a local branch and leaves the owner's dirty checkout, index, refs and hooks alone", async () => {
    const { repo, bot, runTask } = localScene({ config: { title_prefix: "bot:" } });
    git(repo, "checkout", "-q", "-b", "feature");
    commitFiles(repo, { "feature.txt": "mine" });
    writeFiles(repo, { "sum.js": "half done", "staged.txt": "x" });
    git(repo, "add", "staged.txt");
    const state = () => [
      git(repo, "status", "--porcelain"),
      git(repo, "diff", "HEAD"),
      git(repo, "rev-parse", "HEAD", "main"),
    ];
    const before = state();
    const canary = join(bot.dir, "hook-ran");
    for (const hook of ["pre-receive", "update", "post-receive", "reference-transaction"]) {
      writeFileSync(join(repo, ".git/hooks", hook), `#!/bin/sh\ntouch ${canary}\n`, { mode: 0o755 });
    }

    const job = await runTask();

    expect(job).toMatchObject({ outcome: "branch", branch: "nightshift/code-quality" });
    expect(existsSync(canary)).toBe(false);
    expect(state()).toEqual(before);
    expect(git(repo, "diff", "--name-only", "main", job.branch)).toBe("sum.js");
    expect(description(job)).toMatch(/^# bot: Add numbers given as text/);
    expect(readdirSync(join(bot.home, "checkouts"))).toEqual([]);
  });

  test("takes the diff from the tree, whatever the agent committed or claimed", async () => {
    const implement = `${GOOD}; sh("git commit -qam mine"); write("extra.js", "exports.extra = 1;\\n"); answer({ files_modified: ["never.js"], summary: "Convert" })`;
    const { repo, runTask } = localScene({ steps: { implement } });
    const job = await runTask();
    expect(git(repo, "log", "--format=%an %s", `main..${job.branch}`)).toBe("Nightshift Convert");
    expect(description(job)).toMatch(/`extra\.js`: added[\s\S]*`sum\.js`: modified/);
    expect(description(job)).not.toContain("never.js");
  });

  test("leaves out what the repo's own tests leave behind, and takes a folder that became a symlink", async () => {
    const check = "node sum.test.js && mkdir -p results && date > 'results/[last] run.json'";
    const implement = `${GOOD}; sh("${check}; mv docs manual; ln -s manual docs"); ${DONE}`;
    const { repo, runTask } = localScene({
      steps: { implement },
      files: { "docs/use.md": "Call sum.\n" },
      config: { checks: [check] },
    });
    const job = await runTask();
    expect(git(repo, "diff", "--name-only", "main", job.branch).split("\n")).toEqual([
      "docs",
      "manual/use.md",
      "sum.js",
    ]);
  });

  test("tells the agent of a file of its own that .gitignore hides, before anything is published", async () => {
    const implement = `const path = prompt.includes("lib/add.js") ? "add.js" : "lib/add.js";
      write(path, "exports.add = 1;\\n"); write("index.js", "require('./" + path + "');\\n");
      answer({ files_modified: ["./" + path, "index.js"], summary: "Add an entry" })`;
    const { repo, runTask } = localScene({ steps: { implement }, files: { ".gitignore": "lib/\n" } });
    const job = await runTask();
    expect(git(repo, "diff", "--name-only", "main", job.branch)).toBe("add.js\nindex.js");
  });

  test("refuses an answer of megabytes, and lets no long summary crowd out the receipts", async () => {
    const implement = `${GOOD}; answer({ summary: "Convert. " + "word ".repeat(prompt.includes("too long") ? 2e4 : 1e6) })`;
    const review = "answer({ passed: prompt.length < 50_000 })";
    const { bot, runTask } = localScene({ steps: { implement, review } });
    const job = await runTask();
    expect(description(job)).toMatch(/## Receipts[\s\S]*## Not proven/);
    expect(JSON.stringify(bot.store().journal.of(job.id)).length).toBeLessThan(50_000);
  });

  test("sends failed checks and a failed review back to implement", async () => {
    const implement = `if (prompt.includes("Name it better")) write("sum.js", "exports.sum = (x, y) => x + y;\\n");
      else if (prompt.includes("AssertionError")) ${GOOD};
      else write("sum.js", "exports.sum = (a, b) => a - b;\\n"); ${DONE}`;
    const review = 'answer({ passed: read("sum.js").includes("x + y"), feedback: "Name it better", issues: [] })';
    const { bot, repo, runTask } = localScene({ steps: { implement, review } });
    const job = await runTask();
    expect(git(repo, "show", `${job.branch}:sum.js`)).toContain("x + y");
    expect(stepsOf(bot, job.id).filter((key) => /^(implement|review)/.test(key))).toEqual([
      "implement#1",
      "implement#2",
      "review#1",
      "implement#3",
      "review#2",
    ]);
  });

  test.each([
    ["a failed review", "review-failed", { review: 'answer({ passed: false, feedback: "No", issues: [] })' }],
    ["a verdict in prose", "review-failed", { review: 'console.log("Not approved, although it passed")' }],
    ["a cut-off verdict", "review-failed", { review: `console.log('{"passed": true, "feedback": "but')` }],
    ["a verdict that is no boolean", "review-failed", { review: 'answer({ passed: "true" })' }],
    ["broken checks", "checks-failed", { implement: `write("sum.js", "exports.sum = () => 0;"); ${DONE}` }],
    ["no edit", "no-changes", { implement: DONE }],
    ["an empty plan", "no-changes", { plan: 'answer({ steps: [], files: [], description: "All is well" })' }],
    ["an agent that crashes", "error", { implement: "process.exit(3)" }],
  ])("publishes nothing after %s", async (_, outcome, steps) => {
    const { bot, repo, runTask } = localScene({ steps, config: { max_review_iterations: 2 } });
    const job = await runTask();
    expect(job.outcome).toBe(outcome);
    expect(git(repo, "branch", "--list", "nightshift/*")).toBe("");
    expect(stepsOf(bot, job.id)).not.toContain("implement#3");
  });

  test("finds JSON in prose, asks once more without any, and works from the linter when the plan stays garbled", async () => {
    const steps = {
      plan: 'console.log("I would rather chat")',
      implement: `if (prompt.includes("sum.js:1 too plain")) ${GOOD}; console.log('Done! \`\`\`json\\n{"files_modified":[],"summary":"Convert"}\\n\`\`\` Bye.')`,
      review: 'if (prompt.includes("no usable answer")) answer({ passed: true }); else console.log("Hm")',
    };
    const { bot, runTask } = localScene({
      steps,
      config: { checks: ["echo lint: sum.js:1 too plain; grep -q +a sum.js"] },
    });
    const job = await runTask();
    expect(description(job)).toContain("fixed by this change");
    expect(stepsOf(bot, job.id).filter((key) => /^(plan|implement|review)/.test(key))).toEqual([
      "plan#1",
      "plan#2",
      "implement#1",
      "review#1",
      "review#2",
    ]);
  });

  test("keeps a sensitive change off the forge", async () => {
    const { site, repo, runTask } = await forgeScene({
      steps: { review: "answer({ passed: true, sensitive: true })" },
    });
    const job = await runTask();
    expect(description(job)).toContain("+exports.sum = (a, b) => Number(a)");
    expect(await site.owner.items(repo)).toEqual([]);
    expect(Object.keys(await site.owner.branches(repo))).toEqual(["main"]);
  });

  test("takes the next number when its branch holds a person's work", async () => {
    const { site, repo, runTask } = await forgeScene();
    const theirs = await site.owner.push(repo, "nightshift/code-quality", { "mine.txt": "x" });
    expect(await runTask()).toMatchObject({ outcome: "pr", branch: "nightshift/code-quality-2" });
    expect((await site.owner.branches(repo))["nightshift/code-quality"]).toBe(theirs);
  });

  test("an error starts no cooldown, any other ending does, and --now skips it", async () => {
    const { bot, configure } = localScene({
      steps: { implement: "process.exit(3)" },
      config: { enabled_tasks: ["code-quality"] },
    });
    expect((await bot.json("run")).jobs).toMatchObject([{ outcome: "error" }]);
    configure();
    writeFileSync(join(bot.dir, "agent.mjs"), 'console.log(JSON.stringify({ steps: [], files: [], description: "" }))');
    expect((await bot.json("run")).jobs).toMatchObject([{ outcome: "no-changes" }]);
    expect(await bot.json("run")).toMatchObject({ decision: "skip", reason: expect.stringContaining("cooldown") });
    expect((await bot.json("run", "--now")).jobs).toHaveLength(1);
  });

  test("lint-doctor-fix runs the repo's fixer with no provider", async () => {
    const eslint = `#!/usr/bin/env node
const fs = require("node:fs"); const code = fs.readFileSync("old.js", "utf8");
if (process.argv.includes("--fix")) fs.writeFileSync("old.js", code.replace("var ", "const ")); else process.exit(code.includes("var ") ? 1 : 0);`;
    const files = {
      "package.json": JSON.stringify({
        name: "sum",
        scripts: { lint: "eslint ." },
        devDependencies: { eslint: "file:tools/eslint" },
      }),
      "tools/eslint/package.json": JSON.stringify({ name: "eslint", version: "9.0.0", bin: "cli.js" }),
      "tools/eslint/cli.js": eslint,
      "eslint.config.js": "module.exports = [];\n",
      "old.js": "var answer = 42;\n",
    };
    const { repo, runTask } = localScene({ files, config: { providers: [], install: null, checks: null } });
    git(repo, "add", "--chmod=+x", "tools/eslint/cli.js");
    git(repo, "commit", "-qm", "Make it run");
    const job = await runTask("lint-doctor-fix");
    expect(job).toMatchObject({ outcome: "branch" });
    expect(git(repo, "diff", "--name-only", "main", job.branch)).toBe("old.js");
  });
});

describe.skipIf(!parts.bwrap)("an issue task", () => {
  test.each(["security-footgun", "bus-factor"])("%s reports locally, never on the forge", async (task) => {
    const { bot, site, repo, runTask } = await forgeScene();
    const job = await runTask(task);
    expect(job.outcome).toBe("report");
    expect(fileURLToPath(job.url)).toContain(join(bot.home, "reports"));
    expect(await site.owner.items(repo)).toEqual([]);
  });
});

describe("local repos as people have them", () => {
  const cases = {
    "spaces and accents in its path": (dir) => makeRepo(join(dir, "mon dépôt (2)"), SUM_PROJECT),
    "a detached HEAD and no branch": (dir) => {
      const repo = makeRepo(join(dir, "detached"), SUM_PROJECT);
      git(repo, "checkout", "-q", "--detach");
      git(repo, "branch", "-D", "main");
      return repo;
    },
    "a shallow history": (dir) => {
      commitFiles(makeRepo(join(dir, "deep"), SUM_PROJECT), { "more.txt": "x" });
      git(dir, "clone", "-q", "--depth=1", `file://${dir}/deep`, "shallow");
      return join(dir, "shallow");
    },
    "a submodule, LFS and CRLF attributes": (dir) => {
      const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
      const repo = makeRepo(join(dir, "mixed"), { ...SUM_PROJECT, "big.bin": pointer, "dos.txt": "a\r\n" });
      writeFiles(repo, { ".gitattributes": "*.bin filter=lfs\n*.txt text\n" });
      git(repo, "add", ".gitattributes");
      git(repo, "update-index", "--add", "--cacheinfo", `160000,${"b".repeat(40)},vendor/lib`);
      git(repo, "commit", "-qm", "Add attributes and a submodule");
      return repo;
    },
  };

  test.skipIf(!parts.bwrap).each(Object.entries(cases))("one with %s works", async (_, make) => {
    const { bot } = localScene();
    const repo = make(bot.dir);
    const { jobs } = await bot.json("run", "--now", "--repo", repo, "--task", "code-quality");
    expect(jobs).toMatchObject([{ outcome: "branch" }]);
    expect(git(repo, "diff", "--name-only", "HEAD", jobs[0].branch)).toBe("sum.js");
  });
});
