import { expect, test } from "vitest";
import { isGain, lastNumber } from "../../../src/sources/catalogue/proofs/gain.ts";

test("of all the orders that noise could give fourteen runs, 7 in 3,432 pass for a gain", () => {
  const values = Array.from({ length: 14 }, (_, index) => 100 + 10 * index);
  const splits = Array.from({ length: 2 ** 14 }, (_, bits) => ({
    before: values.filter((_, index) => bits & (1 << index)),
    after: values.filter((_, index) => !(bits & (1 << index))),
    higherIsBetter: false,
  })).filter(({ before }) => before.length === 7);
  expect([splits.filter(isGain).length, splits.length]).toEqual([7, 3432]);
});

test.each([
  [90, false, true],
  [90, true, false],
  [110, true, true],
  [99, false, false],
  [100, false, false],
])("a steady step from 100 to %i, with higher better: %s", (value, higherIsBetter, isBetter) => {
  expect(isGain({ before: Array(7).fill(100), after: Array(7).fill(value), higherIsBetter })).toBe(isBetter);
});

test.each([
  ["run 1\nMETRIC total=12.5ms\n", 12.5],
  ["1,234,567 ops/s at p95", 1_234_567],
  ["loss: -1.5e-3", -0.0015],
  ["done", undefined],
])("the last number in %j", (output, value) => expect(lastNumber(output)).toBe(value));
