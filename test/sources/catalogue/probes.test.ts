import { expect, test } from "vitest";
import { taskSchema } from "../../../src/config/task-schema.ts";
import { runProbe } from "../../../src/sources/catalogue/probes/run-probe.ts";
import { git } from "../../support/git.ts";
import { history, NOW } from "./history.ts";
import { minimal, shipped } from "./shipped.ts";

async function run(repo, probe, lastRunCommit?) {
  const task = shipped.get(probe) ?? taskSchema.parse({ ...minimal, probe });
  return runProbe(task.probe, { snapshot: await repo.snapshot(), lastRunCommit, now: NOW });
}

test("new commits are worth a look, a coding agent's too, but not a housekeeping bot's", async () => {
  const repo = history();
  repo.edit("a.js");
  const last = repo.head();
  expect((await run(repo, "commits")).worthwhile).toBe(true);
  expect(await run(repo, "commits", last)).toEqual({
    worthwhile: false,
    reason: "no commits since the last run",
    evidence: "",
  });
  repo.edit("package.json", { by: "renovate[bot] <r@example.invalid>" });
  repo.edit("a.js", { by: "Nightshift <nightshift@nightshift.invalid>" });
  expect((await run(repo, "commits", last)).reason).toBe("no commits since the last run (bots aside)");
  repo.edit("b.js", { by: "copilot-swe-agent[bot] <c@example.invalid>", subject: "Add b" });
  expect((await run(repo, "commits", last)).evidence).toMatch(
    /^1 commit since the last run:\n\w{10} 2030-06-14 Add b \(b.js\)$/,
  );
});

test("a last run that history has lost does not stop the task", async () => {
  const repo = history();
  repo.edit("a.js");
  expect((await run(repo, "commits", "1".repeat(40))).worthwhile).toBe(true);
});

test("release notes need a tag and something after it", async () => {
  const repo = history();
  repo.edit("a.js");
  expect(await run(repo, "release-notes")).toMatchObject({
    worthwhile: false,
    reason: expect.stringMatching(/no tag/),
  });
  git(repo.dir, "tag", "v1.0");
  expect((await run(repo, "release-notes")).worthwhile).toBe(false);
  repo.edit("a.js");
  expect(await run(repo, "release-notes", repo.head())).toMatchObject({
    worthwhile: true,
    reason: "1 commit since v1.0",
  });
});

test("a postmortem needs a recent incident in the product", async () => {
  const repo = history();
  repo.edit("a.js", { subject: "Hotfix the totals", daysAgo: 900 });
  repo.edit(".pre-commit-config.yaml", { subject: 'Revert "Bump the formatter"' });
  repo.edit("a.js", { subject: "Remove a coincidental match" });
  expect((await run(repo, "postmortem-gen")).worthwhile).toBe(false);
  repo.edit("a.js", { subject: "fix(api): Reverts the cache" });
  expect((await run(repo, "postmortem-gen")).reason).toBe("1 relevant commit in the past 180 days");
});

test("churn ranks the source that is still there", async () => {
  const repo = history();
  repo.edit("old.js", { daysAgo: 400 });
  for (const path of ["gone.js", "a.test.js", "README.md", "calm.js", "hot.js", "hot.js"]) repo.edit(path);
  git(repo.dir, "rm", "-q", "gone.js");
  repo.write({});
  expect((await run(repo, "churn")).evidence.split("\n").slice(1)).toEqual(["hot.js: 2 commits", "calm.js: 1 commit"]);
});

test("TODOs are comments, in the repo's own files", async () => {
  const repo = history();
  repo.write({ "a.py": "TODOS = []\nx = 1  # TODO: why\n", "vendor/b.py": "# FIXME\n" });
  expect((await run(repo, "todos")).evidence).toBe("TODO comments in 1 file:\na.py:2: x = 1 # TODO: why");
});

test("a search of the source passes over comments, tests and examples", async () => {
  const repo = history();
  const call = "useEffect(() => {});\n";
  repo.write({ "a.jsx": `// ${call}`, "a.test.jsx": call, "examples/b.jsx": call });
  expect((await run(repo, "react-effect-cleanup")).worthwhile).toBe(false);
  expect(await run(repo, { kind: "grep", pattern: "useEffect", required: false })).toMatchObject({
    worthwhile: true,
    evidence: "",
  });
  repo.write({ "c.jsx": call });
  expect((await run(repo, "react-effect-cleanup")).evidence).toContain("c.jsx:1: useEffect");
});

test("evidence is bounded, and spans the files before it repeats one", async () => {
  const repo = history();
  const text = `hit ${"x".repeat(5000)}\n`.repeat(20);
  repo.write(Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`f${i}.js`, text])));
  const { evidence } = await run(repo, { kind: "grep", pattern: "hit" });
  expect(evidence.length).toBeLessThan(8500);
  expect(new Set(evidence.match(/^f\d+/gm)).size).toBe(40);
});

test("large images come largest first, without fonts", async () => {
  const repo = history();
  const kb = (size) => Buffer.alloc(size * 1024);
  repo.write({ "a.png": kb(100), "b.jpg": kb(300), "c.png": kb(99), "fonts/d.svg": kb(400) });
  expect((await run(repo, "optimo")).evidence.split("\n").slice(1)).toEqual(["b.jpg: 300 kB", "a.png: 100 kB"]);
});

const SIGNS = {
  "a11y-lint": ["a.jsx", "<div onClick={go} />"],
  "ci-fixes": [".github/workflows/ci.yml", "- uses: actions/upload-artifact@v3"],
  "ci-signal-noise": [".github/workflows/ci.yml", "run: npm test || true"],
  "commit-normalize": ["package.json", '"@commitlint/cli": "19"'],
  "cost-attribution": ["main.tf", 'resource "aws_s3_bucket" "b" {'],
  "error-msg-improve": ["a.go", 'return fmt.Errorf("bad")'],
  "event-taxonomy": ["a.ts", 'analytics.track("Signed Up")'],
  "feature-flag-monitor": ["a.rb", "if Flipper.enabled?(:search)"],
  "logging-audit": ["a.py", 'logger.info("saved")'],
  "metrics-coverage": ["a.py", "from prometheus_client import Counter"],
  "permissions-mapper": ["a.py", "@login_required"],
  "pii-scanner": ["a.py", "print(user.email)"],
  "privacy-policy": ["PRIVACY.md", "We never sell your data."],
  "react-effect-cleanup": ["a.tsx", "useLayoutEffect(() => {"],
  "react-image-fix": ["a.tsx", "  <img"],
  "roadmap-entropy": ["ROADMAP.md", "- [ ] Sync"],
  "security-footgun": ["a.py", "run(command, shell=True)"],
  "test-flakiness": ["tests/test_a.py", "time.sleep(1)"],
  "visibility-instrument": ["a.rs", 'tracing::info!("saved");'],
};

test.each([...shipped.values()].filter((task) => task.probe?.kind === "grep").map((task) => task.id))(
  "the pattern of %s finds its subject and nothing in plain code",
  async (id) => {
    const [path, line] = SIGNS[id];
    const repo = history();
    repo.write({ [path]: `func run() error {\nt("publishDialog.errors")\nIt cannot track changes.\n${line}\n` });
    expect((await run(repo, id)).evidence.split("\n").slice(1)).toEqual([`${path}:4: ${line.trim()}`]);
  },
);
