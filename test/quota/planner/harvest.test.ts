import { expect, test } from "vitest";
import { PLANS } from "../../../bench/harvest/account.ts";
import { lateDump } from "../../../bench/harvest/baselines.ts";
import { PEOPLE } from "../../../bench/harvest/people.ts";
import { SUITES } from "../../../bench/harvest/suites.ts";
import { score } from "../../../bench/harvest/world.ts";
import planner from "../../../bench/harvest-policy.ts";

test("the simulator gives a fixed rule its known score", () => {
  expect(score(lateDump, PLANS.small, PEOPLE.office, SUITES.standard.seeds)).toEqual({
    harvest: expect.closeTo(0.986, 3),
    harm: expect.closeTo(0.0104, 4),
    walls: expect.closeTo(0.42, 2),
  });
});

test("the planner meets its target on two seeds of the standard suite", () => {
  const scores = SUITES.standard.rows.map(({ plan, person }) => score(planner, plan, person, [1, 2]));
  const mean = (key) => scores.reduce((sum, each) => sum + each[key], 0) / scores.length;
  expect(mean("harvest")).toBeGreaterThan(0.95);
  expect(mean("harm")).toBeLessThan(0.002);
  expect(mean("walls")).toBeLessThan(0.1);
  expect(scores.filter(({ harvest, harm }) => harvest < 0.88 || harm > 0.01)).toEqual([]);
});

test("a fast plan whose readings lag is not billed for its first burn", () => {
  const plan = { cap: Infinity, drainMinutes: 100, maxLanes: 2, lagMinutes: 10, billable: true };
  expect(score(planner, plan, PEOPLE.office, [21, 24]).walls).toBe(0);
});

test("a billable account is never run past its limit", () => {
  const rows = SUITES.conditions.rows.filter(({ plan }) => plan.billable);
  expect(rows.map(({ plan, person }) => score(planner, plan, person, [1]).walls)).toEqual([0, 0, 0, 0, 0, 0]);
});
