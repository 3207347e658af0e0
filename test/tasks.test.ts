import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { referenceFiles, taskSchema } from "../src/config/task-schema.ts";
import { tally } from "../src/sources/catalogue/fit/path-kinds.ts";
import { minimal, shipped } from "./sources/catalogue/shipped.ts";

const tasks = [...shipped.values()];
const idsWith = (has) => tasks.filter(has).map((task) => task.id);
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\d']+/gu) ?? [];

/** The pieces that more than one task has. */
function shared(piecesOf) {
  const pieces = tasks.flatMap((task) => [...new Set<string>(piecesOf(task.instructions))]);
  return tally(pieces).filter(([, times]) => times > 1);
}

describe("the catalogue", () => {
  test("has 71 tasks, each in the file of its id", () => {
    expect(tasks.map((task) => task.id)).toEqual([...shipped.keys()]);
    expect(Object.fromEntries(tally(tasks.map((task) => `${task.category} ${task.output_mode}`)))).toEqual({
      "pr pr": 24,
      "analysis issue": 18,
      "options issue": 13,
      "safe issue": 5,
      "map pr": 1,
      "map issue": 6,
      "emergency issue": 3,
      "review pr": 1,
    });
  });

  test("shares no sentence, and no run of eight words, between tasks", () => {
    expect(shared((text) => text.split(/[.?!]\s/).map((sentence) => wordsOf(sentence).join(" ")))).toEqual([]);
    const runs = (words) => words.slice(7).map((_, start) => words.slice(start, start + 8).join(" "));
    expect(shared((text) => runs(wordsOf(text)))).toEqual([]);
  });

  test("briefs each task in 150 to 300 words", () => {
    const length = (task) => task.instructions.split(/\s+/).length;
    expect(idsWith((task) => length(task) < 150 || length(task) > 300)).toEqual([]);
  });

  test("loads every reference, and none that is missing", () => {
    const loaded = new Set(tasks.flatMap(referenceFiles));
    expect([...loaded].sort()).toEqual(readdirSync(new URL("../references", import.meta.url)).sort());
  });

  test("keeps weaknesses and people's names private", () => {
    expect(idsWith((task) => task.sensitive)).toEqual([
      "contract-fuzzer",
      "dependency-risk",
      "permissions-mapper",
      "pii-scanner",
      "privacy-policy",
      "security-footgun",
    ]);
    expect(idsWith((task) => task.names_people)).toEqual(["bus-factor", "knowledge-silo"]);
  });

  test("lifts a rule only where the job is to change such files", () => {
    expect(Object.fromEntries(tasks.filter((task) => task.lifts).map((task) => [task.id, task.lifts]))).toEqual({
      "ci-fixes": "workflows",
      "dependency-updates": "dependencies",
      optimo: "binaries",
      "skill-groom": "agent-config",
    });
  });

  test("asks every experiment for its receipts", () => {
    expect(idsWith((task) => task.proof === "experiment")).toEqual(idsWith((task) => task.category === "safe"));
  });

  test("is listed whole in the manual", () => {
    const manual = readFileSync(new URL("../docs/catalogue.md", import.meta.url), "utf8");
    const row = (task) =>
      `| \`${task.id}\` | ${task.output_mode} | ${task.cost_tier} | ${task.cooldown_hours} | ${task.summary} |`;
    expect(tasks.map(row).filter((line) => !manual.includes(line))).toEqual([]);
  });
});

describe("a user's task", () => {
  test("needs six keys", () => {
    expect(taskSchema.parse(minimal)).toMatchObject({
      name: "My task",
      summary: "Look for something.",
      applies: { code: true },
      references: [],
      product: "findings",
    });
  });

  test("may name a probe by its kind alone", () => {
    expect(taskSchema.parse({ ...minimal, probe: "todos" }).probe).toEqual({ kind: "todos", required: true });
  });

  test.each([
    [{ proof: "failing-test" }, "proof"],
    [{ lifts: "workflows" }, "lifts"],
    [{ builtin: "fixer" }, "builtin"],
    [{ output_mode: "pr", product: "document" }, "product"],
    [{ probe: { kind: "grep" } }, "probe.pattern"],
    [{ probe: { kind: "weather" } }, "probe.kind"],
    [{ applies: { files: [] } }, "applies.files"],
    [{ id: undefined }, "id"],
    [{ id: "../up" }, "id"],
    [{ instructions: undefined }, "instructions"],
  ])("is refused with %j, at %s", (change, key) => {
    const issues = taskSchema.safeParse({ ...minimal, ...change }).error?.issues;
    expect(issues?.map((issue) => issue.path.join("."))).toEqual([key]);
  });
});
