import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { parseYaml } from "../../../src/config/yaml.ts";
import { HOUR } from "../../../src/model/time.ts";
import { readCriterion } from "../../../src/sources/queue/criterion.ts";
import { readDeadline } from "../../../src/sources/queue/deadline.ts";
import { manifestSchema } from "../../../src/sources/queue/manifest.ts";
import { termsSchema, written } from "../../../src/sources/queue/terms.ts";

const NOW = new Date(2030, 0, 31, 22, 0).getTime();

describe("a manifest's done", () => {
  test.each([
    "npm test",
    "npm run lint && npm test",
    "CI=1 pytest -k 'a and not b'",
    "./scripts/check.sh",
    "scripts/check.sh --all",
    "go test ./...",
    "ruff check .",
    "test -f docs/a.md",
    "[ -s out ]",
    "grep -q 'it is done' notes.txt",
    "grep -q hello out",
    "test -f a",
    "cat a | wc -l",
    "make check",
  ])("%s is a command", (command) => expect(readCriterion(command)).toEqual({ command }));

  test.each([
    "npm test passes",
    "All tests pass",
    "test coverage",
    "make it faster",
    "make startup faster",
    "go through the docs",
    "users can log in",
    "pytest green, no warnings",
    "The page at /login returns 200.",
    "`npm test` passes and the README explains it",
    "the --json flag prints JSON",
    "cli accepts --json",
    "npm test -- --run exits 0",
  ])("%s is prose", (text) => expect(readCriterion(text)).toEqual({ text }));

  test.each(["`my-check`", "$ my-check", "`my-check` exits 0."])("%s marks its command", (typed) =>
    expect(readCriterion(typed)).toEqual({ command: "my-check" }),
  );
});

test.each([
  ["6h", NOW + 6 * HOUR],
  ["in 1h 30m", NOW + 1.5 * HOUR],
  ["07:00", new Date(2030, 1, 1, 7).getTime()],
  ["11pm", NOW + HOUR],
  ["2030-02-01", new Date(2030, 1, 1, 23, 59, 59).getTime()],
  ["2030-02-01T07:00:00Z", Date.UTC(2030, 1, 1, 7)],
  ...["6", "25:00", "-5m", "2030-02-30", "01/02/2030", "soon"].map((typed) => [typed, undefined]),
])("the deadline %s", (typed, at) => expect(readDeadline(typed, NOW)).toBe(at));

test("terms read back as they were written", () => {
  const words = fc
    .oneof(
      fc.constantFrom("true", "npm test", "1.10", "a: b", "- x", "none", "a, b"),
      fc.string({ unit: "grapheme", minLength: 1 }),
    )
    .filter((one) => one.trim());
  const criterion = fc.oneof(
    fc.record({ command: words }),
    fc.record({ text: words }),
    fc.record({ text: words, command: words }),
  );
  const phase = fc.oneof(
    words,
    fc.record({ run: words, verify: fc.constantFrom("none", "diff, tests", { smoke: "x" }) }),
  );
  const typed = fc.record({
    what: words,
    done: fc.array(criterion),
    non_goals: fc.array(words),
    files: fc.array(words),
    phases: fc.array(phase),
    deadline: fc.constant("6h"),
  });
  fc.assert(
    fc.property(typed, (given) => {
      const terms = termsSchema(NOW).parse(given);
      expect(parseYaml(stringify(written(terms)), termsSchema(NOW + HOUR), "plan.yaml")).toEqual(terms);
    }),
    { seed: 7, numRuns: 40 },
  );
});

describe("a manifest", () => {
  const read = (source) => parseYaml(source, manifestSchema(NOW), "m.yaml");

  test.each(["- {ID: a, What: Work}", "tasks: {a: {what: Work}}", "TASKS:\n  id: a\n  title: Work"])(
    "reads %s",
    (source) => expect(read(source).tasks).toMatchObject([{ id: "a", title: "Work", what: "Work", risk: "safe" }]),
  );

  test.each([
    ["tasks:\n- {id: a, what: x}\n- {id: A, what: y}", /m\.yaml:3: tasks\[1\]\.id: "A" is an earlier/],
    ["tasks:\n- {id: a, what: x, minutes: 181}", /at most three hours/],
    ["tasks:\n- {id: a, what: x, risc: risky}", /did you mean "risk"/],
    ["tasks:\n- {id: a, what: x, done: true}", /write `status: done`/],
    ["tasks:\n- {id: a}", /say what is to be done/],
    ["tasks:\n- {id: a, what: x, phases: [{prompt: x, run: y}]}", /either `prompt`/],
    ["task:\n- {id: a, what: x}", /expected `tasks` or `audit_loop`/],
  ])("refuses %j", (source, cause) => expect(() => read(source)).toThrow(cause));
});
