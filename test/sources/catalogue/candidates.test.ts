import { expect, test } from "vitest";
import { chooseBest } from "../../../src/sources/catalogue/changes/candidates.ts";

const candidate = (head, added, { issues = [], touchesCode = false } = {}) => ({
  head,
  developed: {
    inspection: { touchesCode, files: [{ added, removed: 0 }] },
    proof: { results: [] },
    review: { issues },
    rounds: 1,
  },
});

function chosen(candidates, answer) {
  const choosing = chooseBest("", candidates);
  let state = choosing.next();
  while (!state.done) state = choosing.next({ answer });
  return state.value.best.head;
}

test("where the judge names none, the fewest review notes win, and then the smallest diff", () => {
  const candidates = [candidate("noted", 1, { issues: ["Hm"] }), candidate("large", 9), candidate("small", 2)];
  expect(chosen(candidates, { passed: true })).toBe("small");
  expect(chosen(candidates, { best: 7 })).toBe("small");
});

test("no judge can prefer an unproven change to a proven one", () => {
  expect(chosen([candidate("unproven", 1, { touchesCode: true }), candidate("proven", 9)], { best: 1 })).toBe("proven");
});
