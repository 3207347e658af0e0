import { expect, test } from "vitest";
import { relevantRanges } from "../../src/pipeline/excerpt.ts";
import { nextMove } from "../../src/pipeline/replay.ts";
import { perform } from "../../src/pipeline/step.ts";

const step = (name: string) => perform({ name, perform: () => Promise.reject(new Error("A replay performs nothing")) });
const journal = (results: object) =>
  Object.entries(results).map(([key, result]) => ({ event: { type: "step-finished", key, result } }));

function* recipe() {
  yield* step("plan");
  while (!(yield* step("review")));
  return { outcome: "pr" };
}

test("a job goes on with the first step that has no result, whatever else its journal holds", () => {
  expect(nextMove(recipe(), [])).toMatchObject({ key: "plan#1" });
  expect(nextMove(recipe(), journal({ "gone#1": 1, "plan#1": null, "review#1": false }))).toMatchObject({
    key: "review#2",
  });
  expect(nextMove(recipe(), journal({ "plan#1": null, "review#1": false, "review#2": true }))).toEqual({
    ending: { outcome: "pr" },
  });
});

test("an agent that rereads a large file is given the lines that its prompt is about", () => {
  const content = Array.from({ length: 5000 }, (_, index) => (index === 3999 ? "function parseHeader() {" : "//")).join(
    "\n",
  );
  const ranges = relevantRanges("src/big.js", content, "The linter says big.js:1200:4. Mend parseHeader too.");
  expect(ranges.match(/lines \d+-\d+/g)).toEqual(["lines 1-31", "lines 1185-1215", "lines 3985-4015"]);
  expect(ranges).toContain("4000: function parseHeader() {");
});
