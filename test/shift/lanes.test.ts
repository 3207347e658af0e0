import { expect, test } from "vitest";
import { createLanes } from "../../src/shift/lanes.ts";

test("urgent work takes the lane between two steps, and keeps it until it is done", async () => {
  const lanes = createLanes(1);
  const order: string[] = [];
  const work = async (name: string, claim, afterFirstStep = () => {}) => {
    const seat = lanes.seat(claim);
    for (const step of [1, 2]) {
      await seat.ready();
      order.push(`${name} ${step}`);
      if (step === 1) afterFirstStep();
      await new Promise(setImmediate);
    }
    seat.leave();
  };
  await work("task", "surplus", () => void work("issue", "requested"));
  expect(order).toEqual(["task 1", "issue 1", "issue 2", "task 2"]);
});
