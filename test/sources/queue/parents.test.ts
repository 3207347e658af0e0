import { expect, test } from "vitest";
import { unmerged } from "../../../src/sources/queue/parents.ts";

test("a parent that was merged inside a later plan's branch is not stacked again", () => {
  const parent = (id, ...after) => ({ id, job: id, after });
  const offer = (job, state) => ({ kind: "pr", marker: { job }, state });
  const parents = [parent("a"), parent("b", "a"), parent("c", "a", "b")];
  const offers = [offer("a", "closed"), offer("b", "merged"), offer("c", "open")];
  expect(unmerged(parents, offers)).toEqual([parents[2]]);
});
