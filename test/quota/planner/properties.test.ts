import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../src/model/time.ts";
import { noHabits, observe } from "../../../src/quota/planner/index.ts";
import { createRig, daily, decide, START, WEEK_HOURS } from "./rig.ts";

const OPTIONS = { seed: 4, numRuns: 400 };
const CLAIMS = ["surplus", "approved", "requested", "now"];

const rig = createRig({ maxLanes: 2 });
rig.pass(2 * WEEK_HOURS, { owner: daily(9, 17) });
/** What a token costs in the rig, in percent of a window of each length. */
const TRUE_PRICE = { 300: 2 / 250_000, 10080: 2 / 250_000 / 5 };

const shapeOf = (minutes, scope) =>
  fc.record({
    minutes: fc.constant(minutes),
    scope: fc.constant(scope),
    usedPercent: fc.oneof(fc.integer({ min: 0, max: 30 }), fc.integer({ min: 0, max: 101 })),
    minutesLeft: fc.oneof(
      fc.integer({ min: 1, max: 60 }),
      fc.integer({ min: 1, max: minutes ?? 999 }),
      fc.constant(null),
    ),
  });
const usualShapes = fc.tuple(shapeOf(300), shapeOf(10080));
const anyShapes = fc
  .tuple(usualShapes, shapeOf(43200), shapeOf(10080, "Opus"), shapeOf(null))
  .chain((shapes) => fc.shuffledSubarray(shapes.flat()));
const windowsAt = (shapes, now) =>
  shapes.map(({ minutesLeft, ...window }) => ({ ...window, resetsAt: minutesLeft && now + minutesLeft * MINUTE }));

const cases = fc
  .record({
    shapes: fc.oneof(usualShapes, anyShapes),
    habits: fc.constantFrom(noHabits(), rig.habits),
    now: fc.integer({ min: rig.now, max: rig.now + WEEK_HOURS * HOUR }),
    claim: fc.constantFrom(...CLAIMS),
    maxLanes: fc.integer({ min: 1, max: 6 }),
    reservePercent: fc.integer({ min: 0, max: 60 }),
    stepTokens: fc.integer({ min: 100_000, max: 3_000_000 }),
    tokensPerTick: fc.option(fc.integer({ min: 1000, max: 5_000_000 })),
    reading: fc.record({ paidOverage: fc.constantFrom(true, false, null) }),
  })
  .map(({ shapes, ...options }) => [windowsAt(shapes, options.now), options]);

function expectSound(plan, { now, maxLanes = 1 }) {
  expect(plan.lanes).toSatisfy((lanes) => Number.isInteger(lanes) && lanes >= 0 && lanes <= maxLanes);
  expect(plan.reason).toMatch(/^[A-Z].*\.$/);
  expect(plan.reason).not.toMatch(/NaN|Infinity|undefined|null|-\d/);
  if (plan.lanes === 0) expect(plan.tokens).toBe(0);
  else expect(plan.tokens ?? 1).toSatisfy((tokens) => Number.isSafeInteger(tokens) && tokens > 0);
  for (const at of [plan.until, plan.nextBurnAt]) expect(at ?? now).toSatisfy((t) => t >= now && t < Infinity);
  for (const { ownerNeedPercent, expiringPercent } of plan.outlook) {
    expect((ownerNeedPercent ?? 0) + (expiringPercent ?? 0)).toSatisfy((sum) => sum >= 0 && sum <= 100.001);
  }
}

test("every plan is well formed, whatever the order of the windows", () => {
  const property = fc.property(cases, ([windows, options]) => {
    const plan = decide(windows, options);
    expectSound(plan, options);
    expect(decide(windows.toReversed(), options)).toMatchObject({ lanes: plan.lanes, tokens: plan.tokens });
  });
  fc.assert(property, OPTIONS);
});

test("a stronger claim never gets fewer lanes, and a larger reserve never more", () => {
  const property = fc.property(cases, ([windows, options]) => {
    const [surplus, approved, requested, now] = CLAIMS.map((claim) => decide(windows, { ...options, claim }).lanes);
    expect(Math.max(surplus, approved)).toBeLessThanOrEqual(requested);
    expect(requested).toBeLessThanOrEqual(now);
    const larger = decide(windows, { ...options, reservePercent: options.reservePercent + 20 });
    expect(larger.lanes).toBeLessThanOrEqual(decide(windows, options).lanes);
  });
  fc.assert(property, OPTIONS);
});

test("surplus never starts within five minutes of a reset, nor runs past one", () => {
  const property = fc.property(cases, ([windows, options]) => {
    const plan = decide(windows, { ...options, claim: "surplus" });
    fc.pre(plan.lanes > 0);
    expect(plan.until).toBeGreaterThanOrEqual(options.now + 5 * MINUTE);
    expect(plan.until).toBeLessThanOrEqual(Math.min(...windows.map(({ resetsAt }) => resetsAt ?? Infinity)));
  });
  fc.assert(property, { ...OPTIONS, numRuns: 100 });
});

test("on an account that might bill, the allowance and the running steps together stay under every limit", () => {
  const property = fc.property(cases, usualShapes, fc.constantFrom(true, null), ([, options], shapes, paidOverage) => {
    const windows = windowsAt(shapes, options.now);
    const plan = decide(windows, { ...options, habits: rig.habits, reading: { paidOverage } });
    fc.pre(plan.lanes > 0);
    for (const { usedPercent, minutes } of windows) {
      expect(usedPercent + (plan.tokens + plan.lanes * options.stepTokens) * TRUE_PRICE[minutes]).toBeLessThan(100);
    }
  });
  fc.assert(property, OPTIONS);
});

test("habits stay small, plain JSON through any readings, and are never changed in place", () => {
  const gaps = fc.constantFrom(0, SECOND, 5 * MINUTE, 15 * MINUTE, 9 * HOUR, 2000 * HOUR, -3 * HOUR);
  const events = fc.array(fc.tuple(gaps, fc.oneof(usualShapes, anyShapes), fc.integer({ min: -1e5, max: 3e6 })), {
    minLength: 20,
  });
  const property = fc.property(fc.boolean(), events, (learned, list) => {
    let [habits, now, tokens] = learned ? [rig.habits, rig.now, rig.tokens] : [noHabits(), START, 0];
    for (const [gap, shapes, spent] of list) {
      [now, tokens] = [now + gap, tokens + spent];
      const [before, windows] = [JSON.stringify(habits), windowsAt(shapes, now)];
      const next = observe(habits, { at: now, windows, paidOverage: null }, tokens);
      expect(JSON.stringify(habits)).toBe(before);
      habits = next;
      expectSound(decide(windows, { habits, now }), { now });
    }
    expect(JSON.stringify(habits).length).toBeLessThan(6000);
    expect(JSON.parse(JSON.stringify(habits))).toEqual(habits);
  });
  fc.assert(property, { ...OPTIONS, numRuns: 40 });
});
