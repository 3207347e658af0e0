import { expect, test } from "vitest";
import { gateNote } from "../../src/report/gate/index.ts";
import { pageAsHtml } from "../../src/report/page/html.ts";
import { jobPage } from "../../src/report/page/job.ts";
import { pageAsMarkdown } from "../../src/report/page/markdown.ts";
import { tellStory } from "../../src/report/story.ts";
import { addJob, morningRig } from "./support.ts";

const run = (name, exitCode) => ({
  name,
  argv: [name],
  exitCode,
  ms: 5,
  tree: "t",
  output: { file: "f", sha256: "0" },
});
const rules = (violations = []) => ({ files: [], fileCount: 1, violations, touchesCode: true, pinned: [] });

function storyOf(job, ...events) {
  const { store, now } = morningRig();
  addJob(store, "j1", job);
  for (const event of events) store.journal.append("j1", event);
  return tellStory(store.journal.of("j1"), { now });
}

test("keeps every round, and proves only what the last one's checks showed", () => {
  const story = storyOf({
    outcome: "pr",
    steps: {
      "checks-on-base#1": [run("lint", 1), run("types", 1), run("test", 0)],
      "implement#1": { trouble: "no JSON" },
      "implement#2": { answer: { summary: "First" } },
      "rules#1": rules([{ message: "Too long." }]),
      "implement#3": { answer: { summary: "Second" } },
      "rules#2": rules(),
      "checks#1": [run("lint", 0), run("types", 1), run("test", 0)],
      "review#1": { trouble: "it was cut off" },
      "implement#4": { answer: { summary: "Third. More words." } },
      "rules#3": rules(),
      "checks#2": [run("lint", 0), run("types", 1), run("test", 1)],
      "checks-again#1": [run("test", 0)],
      "test-before#1": [run("build", 0), run("one-test", 1)],
      "test-after#1": [run("build", 0), run("one-test", 0)],
      "review#2": { answer: { passed: true, feedback: "Sound" } },
    },
  });
  expect(story).toMatchObject({
    title: "Third",
    sensitive: false,
    verdicts: [{ passed: false }, { passed: true, feedback: "Sound" }],
    proven: [
      "one-test fails before the fix and passes after it.",
      "lint failed on the base and passes on the change.",
      "The diff, in 1 file, breaks no rule.",
    ],
    nearMisses: [
      "Round 1: A rule refused it: Too long.",
      "Round 2: The review failed: The reviewer gave no readable verdict: it was cut off",
      "Round 3: test both passed and failed.",
    ],
  });
  expect(story.notProven.join(" ")).toMatch(/types was already failing.*test is flaky.*Behaviour/);
  expect(story.receipts).toHaveLength(14);
});

test("speaks of the candidate that the job went back to", () => {
  const step = (key, head, result) => ({ type: "step-finished", key, result, ms: 1, position: { head }, evidence: [] });
  const candidate = (turn, head, exitCode) => [
    step(`implement#${turn}`, head, { answer: { summary: head } }),
    step(`rules#${turn}`, head, rules()),
    step(`checks#${turn}`, head, [run("test", exitCode)]),
  ];
  const events = [...candidate(1, "a", 0), ...candidate(2, "b", 1), step("return#1", "a"), step("commit#1", "c")];
  expect(storyOf({ outcome: "pr" }, ...events)).toMatchObject({
    title: "a",
    nearMisses: ["Round 2: The change broke test."],
  });
});

test("never calls a finding proven, only its quote", () => {
  const steps = {
    "confirm#1": { confirmed: [{ file: "a.js", line: 3 }], dropped: [{ reason: "its file does not exist" }] },
    "challenge#1": { answer: { passed: false, feedback: "It is guarded." } },
  };
  expect(storyOf({ outcome: "no-findings", steps })).toMatchObject({
    proven: ["The code that a finding quotes is at a.js:3."],
    notProven: [expect.stringContaining("opinion")],
    nearMisses: ["A claim was dropped: its file does not exist.", "A second agent refuted a claim: It is guarded."],
  });
});

test("lets the gate give the verdict on work with a contract", () => {
  const contract = { goal: "Ship it", nonGoals: [], risks: [], criteria: [{ command: "test" }, { command: "lint" }] };
  const events = [
    { kind: "contract", contract },
    { kind: "receipt", receipt: run("test", 0) },
    { kind: "checkpoint", percent: 50 },
    { kind: "tree", tree: "t" },
  ];
  const page = jobPage(storyOf({ outcome: "partial" }, ...events.map(gateNote)), "");
  expect(pageAsMarkdown(page)).toMatch(
    /^# Not proven: Ship it\n[\s\S]*## Proven\n\n- test[^#]*## Not proven\n\n- lint/,
  );
  expect(pageAsHtml(page)).toMatch(/Trend<\/h2>.*Progress 50.*<svg/);
});
