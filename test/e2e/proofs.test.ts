import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { MINUTE } from "../../src/model/time.ts";
import { commitFiles, git } from "../support/git.ts";
import { startQuotaServer } from "../support/quota-server.ts";
import { scriptedProvider } from "../support/scripted-agent.ts";
import { localScene } from "../support/site.ts";
import { KEY, startDesk } from "./spending-rig.ts";

const bodyOf = (job) => readFileSync(fileURLToPath(job.url), "utf8");
const done = (more = {}) => `answer(${JSON.stringify({ files_modified: [], summary: "Mend it", ...more })})`;
const FIX = 'write("sum.js", "exports.sum = (a, b) => Number(a) + Number(b);\\n");';
const asserts = (a) => JSON.stringify(`require("node:assert").equal(require("./sum.js").sum(${a}, 2), 3);\n`);

/** A scene whose one task is `own`. */
function sceneWith(task, scene) {
  const made = localScene({ ...scene, config: { max_review_iterations: 1, checks: ["true"], ...scene.config } });
  const base = {
    id: "own",
    category: "pr",
    output_mode: "pr",
    cost_tier: "low",
    cooldown_hours: 1,
    instructions: "Do.",
  };
  mkdirSync(join(made.bot.home, "tasks"));
  writeFileSync(join(made.bot.home, "tasks", "own.yaml"), stringify({ ...base, ...task }));
  return { ...made, run: () => made.runTask("own") };
}

describe("failing-test", () => {
  const run = (implement) =>
    localScene({ steps: { implement }, config: { max_review_iterations: 1 } }).runTask("bug-finder");

  test("takes the repo's own tests where the answer names no command", async () => {
    const job = await run(`${FIX} write("sum.test.js", read("sum.test.js") + ${asserts('"1"')}); ${done()}`);
    expect(bodyOf(job)).toMatch(
      /fails before the fix[\s\S]*node sum.test.js[\s\S]*exit 1.*After: exit 0[\s\S]*'12' == 3/,
    );
  });

  test.each([
    [
      "a test that passes without the fix",
      `write("new.test.js", ${asserts(1)});`,
      "node new.test.js",
      "No test fails before",
    ],
    ["a test that still fails", `write("new.test.js", ${asserts(5)});`, "node new.test.js", "fails after"],
    ["a command in place of a test", "", "grep -q Number sum.js", "No test fails before"],
  ])("refuses %s", async (_, addTest, command, reason) => {
    const job = await run(`${FIX} ${addTest} ${done({ command })}`);
    expect(job).toMatchObject({ outcome: "checks-failed", reason: expect.stringContaining(reason) });
  });
});

describe("faster", () => {
  const files = { "cost.txt": "100\n", "bench.sh": "cat cost.txt\n" };

  test("trials keep only the changes that improve the metric", async () => {
    const implement = `const turn = (prompt.match(/^\\| \\d/gm) ?? []).length; const cost = [80, 90, 50][turn];
      if (cost) { write("cost.txt", cost + "\\n"); write("note-" + cost + ".md", "Tried\\n"); } ${done()}`;
    const metric = { command: "sh bench.sh", better: "lower" };
    const { run, repo } = sceneWith({ proof: "faster", trials: 8, metric }, { files, steps: { implement } });
    const job = await run();
    expect(git(repo, "diff", "--name-only", "main", job.branch).split("\n")).toEqual([
      "cost.txt",
      "note-50.md",
      "note-80.md",
    ]);
    expect(bodyOf(job)).toMatch(/gain: 50.0%[\s\S]*kept: from 100 to 80[\s\S]*undone[\s\S]*kept: from 80 to 50/);
  });

  test("a gain is measured again after a rebase, and the new figures are published", async () => {
    const desk = await startDesk(() => commitFiles(repo, { "bench.sh": "echo $(($(cat cost.txt) + 100))\n" }));
    const steps = {
      implement: `write("cost.txt", "50\\n"); ${done({ command: "sh bench.sh", metric: "lower" })}`,
      review: `${desk.call} answer({ passed: true })`,
    };
    const { run, repo } = sceneWith({ proof: "faster" }, { files, steps, agent: desk.agent });
    expect(bodyOf(await run())).toContain("gain: 25.0%");
  });

  test.each([
    ["no gain", FIX, "No gain beyond the noise"],
    ["an edited benchmark", 'write("bench.sh", "echo 1\\n");', "edits the benchmark"],
  ])("refuses %s", async (_, edit, reason) => {
    const implement = `${edit} ${done({ command: "sh bench.sh", metric: "lower" })}`;
    expect((await sceneWith({ proof: "faster" }, { files, steps: { implement } }).run()).reason).toContain(reason);
  });
});

test("smaller shows the bytes saved, and takes no deletion for a saving", async () => {
  const files = { "logo.svg": `<svg><!-- ${"x".repeat(2000)} --></svg>\n` };
  const { run, bot } = sceneWith(
    { proof: "smaller" },
    { files, steps: { implement: `fs.rmSync("logo.svg"); ${done()}` } },
  );
  expect((await run()).reason).toContain("logo.svg was not shrunk");
  scriptedProvider(bot.dir, { implement: `write("logo.svg", "<svg></svg>\\n"); ${done()}` });
  expect(bodyOf(await run())).toContain("2,009 bytes saved");
});

test("smaller publishes nothing when the base has moved, and the saving is gone", async () => {
  const svg = (head, tail) => `${head}\n${"<g/>\n".repeat(9)}${tail}\n`;
  const desk = await startDesk(() => commitFiles(repo, { "logo.svg": svg("<svg>", "</svg>") }));
  const steps = {
    implement: `write("logo.svg", ${JSON.stringify(svg("<svg>", "</svg><!---->"))}); ${done()}`,
    review: `${desk.call} answer({ passed: true })`,
  };
  const files = { "logo.svg": svg(`<svg><!-- ${"x".repeat(99)} -->`, "</svg>") };
  const { run, repo } = sceneWith({ proof: "smaller" }, { files, steps, agent: desk.agent });
  expect(await run()).toMatchObject({ outcome: "checks-failed", reason: expect.stringContaining("was not shrunk") });
  expect(desk.calls()).toBe(1);
});

describe("findings with a proof", () => {
  const finding = (title, command) => ({
    severity: "low",
    title,
    file: "sum.js",
    line: 1,
    quote: "a + b",
    recommendation: "",
    command,
  });

  test("repeated-runs keeps only a command that both passes and fails", async () => {
    const flips = "if test -e mark; then rm mark; else touch mark; exit 1; fi";
    const findings = [finding("Flips", flips), finding("Steady", "true"), finding("Absent", "no-such-program")];
    const analyse = `answer(${JSON.stringify({ findings })})`;
    const body = bodyOf(await localScene({ steps: { analyse } }).runTask("test-flakiness"));
    expect(body).toContain("failed in 6 of 10 runs");
    expect(body).not.toMatch(/Steady|Absent/);
  });

  test("an experiment may write, and its receipts come from a clean checkout", async () => {
    const findings = [finding("Heavy", "cat sum.js"), finding("Leftover", "./script.sh")];
    const analyse = `write("sum.js", "scribble"); write("script.sh", "true"); sh("chmod +x script.sh"); answer(${JSON.stringify({ findings })})`;
    const { runTask, repo } = localScene({ steps: { analyse } });
    const body = bodyOf(await runTask("perf-profile"));
    expect(body).toMatch(/exit 0[\s\S]*cat sum.js[\s\S]*exports.sum/);
    expect(body).not.toMatch(/scribble|Leftover/);
    expect(git(repo, "branch", "--list", "nightshift/*")).toBe("");
  });
});

test("a fixer's change is cut down to the whole files that fit", async () => {
  const eslint = "#!/bin/sh\nsed -i.old s/var/let/ a.js b.js c.js && rm *.old\n";
  const lines = (amount) => Array.from({ length: amount }, (_, n) => `var v${n} = ${n};\n`).join("");
  const { runTask, repo } = localScene({
    files: {
      "package.json": JSON.stringify({ devDependencies: { eslint: "1" }, eslintConfig: {} }),
      "eslint.sh": eslint,
      ...{ "a.js": lines(3), "b.js": lines(3), "c.js": lines(1) },
    },
    config: {
      max_diff_lines: 8,
      install: ["mkdir -p node_modules/.bin && install eslint.sh node_modules/.bin/eslint"],
    },
  });
  const job = await runTask("lint-doctor-fix");
  expect(git(repo, "diff", "--name-only", "main", job.branch)).toBe("a.js\nc.js");
  expect(bodyOf(job)).toContain("1 more file is left");
});

test("once expiring quota is known to be plentiful, the last slot gets the best of several candidates", async () => {
  const quota = await startQuotaServer({ windows: { fiveHour: { usedPercent: 10, resetsIn: 50 } } });
  const nextResetTime = Date.now() + 50 * MINUTE;
  const desk = await startDesk(() =>
    quota.set({ fiveHour: { usedPercent: 14, resetsIn: (nextResetTime - Date.now()) / MINUTE } }),
  );
  const steps = {
    analyse: `${desk.call} answer({ findings: [], usage: { tokens: 150000 } })`,
    plan: 'answer({ steps: [prompt.includes("<tried>") ? "second way" : "first way"] })',
    implement: `write("sum.js", read("sum.js") + (prompt.includes("second way") ? "// 2\\n// 2\\n" : "// 1\\n")); ${done()}`,
    review: 'answer(prompt.includes("Candidate 2") ? { best: 2 } : { passed: true })',
  };
  const { bot, repo, configure, runTask } = localScene({ steps, env: { GLM_API_KEY: KEY } });
  const providers = [{ kind: "zai", api_url: quota.url, agent: scriptedProvider(bot.dir, steps, desk.agent).agent }];
  const enabled_tasks = ["code-quality", "edge-case-enum"];
  configure({ providers, enabled_tasks, checks: ["true"], max_prs_per_repo: 1, max_candidates: 2 });
  // This job shows the planner what a token costs.
  await runTask("edge-case-enum");

  const [job] = (await bot.json("run")).jobs;
  expect(git(repo, "branch", "--list", "nightshift/*").trim()).toBe(job.branch);
  expect(git(repo, "show", `${job.branch}:sum.js`)).toBe("exports.sum = (a, b) => a + b;\n// 2\n// 2");
});
