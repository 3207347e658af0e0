import fc from "fast-check";
import { expect, test } from "vitest";
import { failureFingerprint, isStuck } from "../../../src/report/gate/index.ts";

const words = (from, to) => Array.from({ length: to - from }, (_, index) => `word${from + index}`).join(" ");

test("rounds are stuck above 85% alike", () => {
  expect(isStuck(words(0, 100), words(13, 113))).toBe(true);
  expect(isStuck(words(0, 100), words(15, 115))).toBe(false);
});

test("any round is like itself, and the order of two does not matter", () => {
  fc.assert(
    fc.property(fc.lorem({ maxCount: 40 }), fc.string(), (text, more) => {
      expect(isStuck(more, more)).toBe(true);
      expect(isStuck(text, `${text} ${more}`)).toBe(isStuck(`${text} ${more}`, text));
    }),
    { seed: 7 },
  );
});

test("a fingerprint ignores what changes between runs, and nothing else", () => {
  const failure = (noise, got) =>
    `\u001b[31m1${noise}:00:00 FAIL\u001b[0m /tmp/run${noise}/sum.js:${noise}:4 at 0x7f${noise}a expected 3, got ${got} (1.${noise}s)`;
  expect(failureFingerprint(failure(1, 4))).toBe(failureFingerprint(failure(2, 4)));
  expect(failureFingerprint(failure(1, 4))).not.toBe(failureFingerprint(failure(1, 5)));
});
