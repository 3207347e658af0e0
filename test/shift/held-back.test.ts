import { expect, test } from "vitest";
import { MINUTE } from "../../src/model/time.ts";
import { tightestLimit } from "../../src/shift/held-back.ts";

const NOTES = ["tasks_per_run", "tasks_per_run", "tasks_per_run", "cooldowns", "cooldowns", "max_prs_per_repo"];
const PLENTY = { lanes: 2, tokens: 5e6, until: 50 * MINUTE, reason: "" };

test.each([
  ["tasks_per_run", "it was reached", { started: 3 }, 47],
  ["cooldowns", "slots and quota were left", {}, 10],
  ["the allowance", "the offer was withdrawn early", { isClosed: true }, 10],
  ["max_parallel", "every lane worked until the reset", { isClosed: true }, 47],
  ["the allowance", "it gave fewer lanes", { isClosed: true, allowance: { ...PLENTY, lanes: 1 } }, 47],
  ["the allowance", "it was all but spent", { isClosed: true, allowance: { ...PLENTY, tokens: 9000 } }, 47],
  ["the allowance", "the tick came late", { isClosed: true, began: 40 * MINUTE }, 47],
])("names %s when %s", (limit, _, changes, minutes) => {
  const course = { began: 0, started: 1, isClosed: false, allowance: PLENTY, ...changes };
  const services = { config: { tasks_per_run: 3, max_parallel: 2 }, clock: () => minutes * MINUTE };
  const notes = NOTES.map((name) => ({ reason: "", limit: name }));
  expect(tightestLimit(notes, course, services)).toBe(limit);
});
