import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { jsonSchemas } from "../scripts/json-schemas.ts";
import { configSchema } from "../src/config/schema.ts";
import { taskSchema } from "../src/config/task-schema.ts";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
const ajv = new Ajv({ strict: false, validateFormats: false });
const [isTask, isConfig] = ["task", "config"].map((name) =>
  ajv.compile(JSON.parse(read(`schemas/${name}.schema.json`))),
);

test.each(Object.entries(jsonSchemas()))("%s is up to date, or else run `npm run schemas`", (file, schema) => {
  expect(JSON.parse(read(`schemas/${file}`))).toEqual(schema);
});

test("the shipped tasks and the example config are valid", () => {
  const files = readdirSync(new URL("../tasks", import.meta.url));
  expect(files.filter((file) => !isTask(parse(read(`tasks/${file}`))))).toEqual([]);
  expect(isConfig(parse(read("config.example.yaml"))), ajv.errorsText(isConfig.errors)).toBe(true);
});

test.each([
  ["{}", true],
  ["{ owners: octocat, public_only: no, budget_reserve_percent: 30%, providers: claude }", true],
  ["providers: [{ kind: budget, tokens_per_day: 2_000_000, agent: codex, steps: { plan: small } }]", true],
  ["providers: budget", false],
  ["owner: octocat", false],
  ["max_parallel: many", false],
  ["max_parallel: 0", false],
])("the config %s is judged as the program judges it", (text, isValid) => {
  const accepted = configSchema({ dir: ".", taskIds: [] }).safeParse(parse(text)).success;
  expect([isConfig(parse(text)), accepted]).toEqual([isValid, isValid]);
});

test.each([
  [{ probe: "todos", applies: { stacks: "node" } }, true],
  [{ probe: "grep" }, false],
  [{ id: undefined }, false],
  [{ cost_tier: "cheap" }, false],
])("a task with %j is judged as the program judges it", (more, isValid) => {
  const base = { id: "a", category: "pr", output_mode: "pr", cost_tier: "low", cooldown_hours: 1, instructions: "Do." };
  const task = JSON.parse(JSON.stringify({ ...base, ...more }));
  expect([isTask(task), taskSchema.safeParse(task).success]).toEqual([isValid, isValid]);
});
