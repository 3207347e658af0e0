import { expect, test } from "vitest";
import { describeFailures, setback, whyGiveUp } from "../../../src/sources/queue/failures.ts";

const red = (detail) => setback("partial", "The gate is red.", detail);
const round = (patch, detail) => ({ patch, failure: red(detail) });

test("the same work with the same failure is a stuck loop, and other work or a gain is not", () => {
  const before = round("+return a - b", "9 failed");
  expect(whyGiveUp(round("+return a - b", "9 failed"), before, [])).toMatch(/stuck loop/);
  expect(whyGiveUp(round("", "9 failed"), before, [])).toMatch(/stuck loop/);
  expect(whyGiveUp(round("+throw new Error()", "9 failed"), before, [])).toBeUndefined();
  expect(whyGiveUp(round("+return a - b", "3 failed"), before, [])).toBeUndefined();
});

test("a failure that comes a third time ends the tries, whatever its timings", () => {
  const memory = [red("failed in 12 ms"), red("other"), red("failed in 340 ms")];
  const again = round("+new idea", "failed in 7 ms");
  expect(whyGiveUp(again, undefined, memory)).toBeUndefined();
  expect(whyGiveUp(again, undefined, [...memory, again.failure])).toMatch(/came 3 times/);
  expect(describeFailures(memory).match(/<failure>|came 2 times/g)).toEqual(["<failure>", "<failure>", "came 2 times"]);
});
