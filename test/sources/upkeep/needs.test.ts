import { expect, test } from "vitest";
import { DAY } from "../../../src/model/time.ts";
import { diagnose } from "../../../src/sources/upkeep/needs.ts";

const pull = { head: "ours", mergeable: true, createdAt: 0 };
const healthy = {
  pull,
  marker: { head: "ours" },
  said: [],
  heard: [],
  failures: [],
  triedAt: [],
  staleDays: 30,
  now: DAY,
};
const conflicted = { pull: { ...pull, mergeable: false } };
const comment = { id: "c1", body: "Rename it", createdAt: 10 };
const usedUp = { left: expect.stringContaining("used up") };

test.each([
  ["a healthy one", {}, undefined],
  ["one whose conflicts are not known yet", { pull: { ...pull, mergeable: null } }, undefined],
  ["an approval", { heard: [{ ...comment, verdict: "approved" }] }, undefined],
  ["comments before a conflict", { ...conflicted, heard: [comment] }, { kind: "review" }],
  ["a conflict before red CI", { ...conflicted, failures: [{}] }, { kind: "conflict" }],
  ["three tries", { ...conflicted, triedAt: [3, 2, 1] }, usedUp],
  ["a comment after three tries", { heard: [comment], triedAt: [3, 2, 1] }, { kind: "review" }],
  ["three errors on a comment", { heard: [comment], triedAt: [13, 12, 11] }, usedUp],
  ["an endless conversation", { heard: [comment], said: Array(10).fill({}) }, usedUp],
  ["a stale one, without a repair first", { ...conflicted, now: 31 * DAY }, { kind: "retire" }],
  ["an old one with a late approval", { now: 31 * DAY, heard: [{ body: "", createdAt: 9 * DAY }] }, undefined],
])("diagnoses %s", (_, condition, expected) => {
  expect(diagnose({ ...healthy, ...condition })).toEqual(expected && expect.objectContaining(expected));
});
