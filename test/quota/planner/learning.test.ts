import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../../src/model/time.ts";
import { noHabits, observe } from "../../../src/quota/planner/index.ts";
import { burns, createRig, daily, decide, month, START, short, WEEK_HOURS, week } from "./rig.ts";

function trained(world, options) {
  const rig = createRig(options);
  rig.pass(3 * WEEK_HOURS, world);
  return rig;
}

/** The owner's forecast need in the four hours from the given hour after the rig's present. */
function needAt(rig, hour) {
  const now = rig.now + hour * HOUR;
  const habits = observe(rig.habits, { at: now, windows: [short(0, 240, now)], paidOverage: false }, rig.tokens);
  return decide([short(0, 240, now)], { habits, now }).outlook[0].ownerNeedPercent;
}

const usedAtEnd = (log) => log.at(-1).windows.at(-1).usedPercent;
const firstBurnHour = (log) => burns(log)[0].hour % WEEK_HOURS;
const office = { owner: daily(9, 15, 6) };

describe("the owner's routine", () => {
  test.each([3, 10, 21])("is learned for work that starts at %i:00, with our own use taken out", (from) => {
    const rig = trained({ owner: daily(from, (from + 6) % 24) }, { cap: Infinity, maxLanes: 2 });
    expect(needAt(rig, 24 + from + 1)).toBeGreaterThan(20); // of 32
    expect(needAt(rig, 24 + from + 1)).toBeLessThan(40);
    expect(needAt(rig, from + 12)).toBeLessThan(3);
  });

  test("tells the days of the week apart", () => {
    const rig = trained({ owner: (hour) => (hour % WEEK_HOURS >= 120 ? daily(9, 15)(hour) : 0) });
    expect(needAt(rig, 5 * 24 + 10)).toBeGreaterThan(2 * needAt(rig, 2 * 24 + 10));
  });

  test("follows a change of habit", () => {
    const rig = trained(office);
    rig.pass(3 * WEEK_HOURS, { owner: daily(18, 0, 6) });
    expect(needAt(rig, 19)).toBeGreaterThan(2 * needAt(rig, 10));
  });

  test("takes in what was used while the machine slept through whole five-hour windows", () => {
    const rig = trained({ owner: daily(1, 11, 4), awake: (hour) => hour % 24 >= 12 });
    const now = rig.now;
    const [, outlook] = decide([short(0, null), week(0, 7 * 24 * 60, now)], { habits: rig.habits, now }).outlook;
    expect(outlook.ownerNeedPercent).toBeGreaterThan(45); // 280 of 500 units
    expect(outlook.ownerNeedPercent).toBeLessThan(65);
  });
});

describe("an owner who comes back", () => {
  test("stops a burn within a quarter of an hour, at an hour when they never work", () => {
    const [left, met] = [0, 1].map(() => trained(office, { cap: Infinity }));
    const quiet = left.pass(9);
    const { hour: start } = quiet.find(({ lanes, windows }) => lanes > 0 && windows[0].usedPercent > 30);
    const busy = met.pass(9, { owner: (hour) => (hour >= start ? 30 : 0) });
    const soonAfter = (log) => log.filter(({ hour }) => hour >= start + 0.25 && hour < start + 1);
    expect(burns(soonAfter(quiet)).length).toBeGreaterThan(5);
    expect(burns(soonAfter(busy))).toEqual([]);
  });

  test("holds up approved work until they have been away for half an hour", () => {
    const rig = createRig({ cap: Infinity, claim: "approved" });
    rig.pass(2 * WEEK_HOURS + 5 * 24, { unitsPerStep: 0.2 });
    const log = rig.pass(6, { owner: daily(2, 3, 12), unitsPerStep: 0.2 });
    const between = (from, to) => log.filter(({ hour }) => hour % 24 >= from && hour % 24 < to);
    expect(burns(between(0, 2)).length).toBeGreaterThan(10);
    expect(new Set(between(2.3, 3.3).map(({ reason }) => reason))).toEqual(
      new Set(["You are at work, so this waits until you stop."]),
    );
    expect(burns(between(4, 6)).length).toBeGreaterThan(10);
  });

  test("is not imagined from our own work, even when readings lag", () => {
    const rig = trained({}, { cap: Infinity, lagMinutes: 10, maxLanes: 2 });
    expect(needAt(rig, 10)).toBeLessThan(4);
    expect(Math.max(...rig.log.slice(-1000).map(({ windows }) => windows[0].usedPercent))).toBeLessThan(100);
  });
});

describe("costs", () => {
  const tokensFor = (rig, windows, options) =>
    decide(windows, { habits: rig.habits, now: rig.now + HOUR, claim: "now", ...options }).tokens;
  const near = (expected) => expect.toSatisfy((tokens) => Math.abs(tokens / expected - 1) < 0.12);

  test("are learned for each window", () => {
    const rig = trained(office);
    const now = rig.now + HOUR;
    expect(tokensFor(rig, [short(50, 99, now), week(0, 999, now)])).toEqual(near(50 * 125_000));
    expect(tokensFor(rig, [short(0, 99, now), week(90, 999, now)])).toEqual(near(9.5 * 5 * 125_000));
  });

  test("follow a change of price", () => {
    const rig = trained(office, { cap: Infinity, maxLanes: 2 });
    rig.pass(WEEK_HOURS, { ...office, unitsPerStep: 4 });
    expect(tokensFor(rig, [short(50, 99, rig.now + HOUR)])).toEqual(near(50 * 62_500));
  });

  test("leave less of a window unused where jobs are known to be small", () => {
    const { habits, now } = trained({});
    const lanesFor = (jobTokens) =>
      decide([short(96, 6, now)], { habits, now, claim: "requested", reservePercent: 0, jobTokens }).lanes;
    expect([null, 50_000].map(lanesFor)).toEqual([0, 1]);
  });

  test("set how far a billable account stops short: by every running step at its worst", () => {
    const rig = trained({});
    const now = rig.now + HOUR;
    const options = { habits: rig.habits, now, claim: "now", maxLanes: 4, reading: { paidOverage: true } };
    const lanesAt = (used) => decide([short(used, 99, now)], { ...options, stepTokens: 2_500_000 }).lanes;
    expect([10, 50, 70, 80].map(lanesAt)).toEqual([4, 2, 1, 0]); // a step may cost 20%
  });
});

describe("a price that cannot be right, or a step that cannot fit, does not stop work for good", () => {
  const billable = { claim: "now", reading: { paidOverage: true } };

  test("when the owner worked beside our first few tokens", () => {
    const at = (minutes, used) => ({ at: START + minutes * MINUTE, windows: [short(used, 200)], paidOverage: true });
    const habits = [at(5, 22), at(20, 22), at(35, 22)].reduce(
      (learned, reading) => observe(learned, reading, 2000),
      observe(noHabits(), at(0, 10), 0),
    );
    const plan = decide([short(22, 200)], { ...billable, habits, now: START + 35 * MINUTE });
    expect(plan).toMatchObject({ lanes: 1, tokens: null });
  });

  /** Takes in [minutes, percent used, our tokens so far], and plans for a fresh window five hours later. */
  function afterwards(readings, options = {}) {
    const habits = [[0, 10, 0], ...readings].reduce(
      (learned, [minutes, used, tokens]) =>
        observe(learned, { at: START + minutes * MINUTE, windows: [short(used, 200)], paidOverage: true }, tokens),
      noHabits(),
    );
    const now = START + 300 * MINUTE;
    const fresh = { at: now, windows: [short(0, 250, now)], paidOverage: true };
    const learned = observe(habits, fresh, readings.at(-1)[2]);
    return decide(fresh.windows, { ...billable, habits: learned, now, ...options });
  }

  test("when the owner's burst beside our first few tokens is followed by a real burn", () => {
    const readings = [
      [1, 80, 1000],
      [15, 80, 1000],
      [30, 80, 1000],
      [40, 84, 400_000],
      [55, 84, 400_000],
    ];
    expect(afterwards(readings).tokens).toBeGreaterThan(1_000_000);
  });

  test.each(["now", "requested", "approved"])("when their burst fell in our first real burn: %s", (claim) => {
    const plan = afterwards(
      [
        [5, 100, 150_000],
        [20, 100, 150_000],
        [35, 100, 150_000],
      ],
      { claim },
    );
    expect(plan.lanes).toBe(1);
    expect(plan.tokens).toBeGreaterThan(100_000);
  });

  test("since a burn that hardly shows disproves the price", () => {
    const dear = [
      [5, 60, 150_000],
      [20, 60, 150_000],
      [35, 60, 150_000],
    ];
    expect(afterwards(dear).tokens).toBeLessThan(400_000);
    expect(afterwards([...dear, [40, 61, 300_000], [55, 61, 300_000], [70, 61, 300_000]]).tokens).toBeNull();
  });

  test("when the percentages never move and the steps are huge", () => {
    const readings = [1, 2, 3, 4, 5, 6].map((step) => [20 * step, 10, 20_000_000 * step]);
    expect(afterwards(readings, { stepTokens: 20_000_000 }).lanes).toBe(1);
  });

  test("when one step could cost more than a whole window: a quarter is kept, and its token limit holds it", () => {
    const { habits, now } = trained({});
    const plan = decide([short(10, 200, now)], { ...billable, habits, now, stepTokens: 20_000_000 });
    expect(plan.lanes).toBe(1);
    expect(plan.tokens / 125_000).toSatisfy((percent) => percent > 55 && percent <= 65);
  });
});

describe("the week's surplus", () => {
  test("is spent late, over as many five-hour windows as it needs, and when it was foretold", () => {
    const log = trained(office, { maxLanes: 2 }).pass(WEEK_HOURS, office);
    expect(usedAtEnd(log)).toBeGreaterThanOrEqual(98);
    expect(firstBurnHour(log)).toBeGreaterThan(WEEK_HOURS - 30);
    const foretold = (log.find(({ hour }) => hour % WEEK_HOURS === 100).nextBurnAt - START) / HOUR;
    expect(Math.abs(foretold - burns(log)[0].hour)).toBeLessThan(8);
    expect(new Set(burns(log).map(({ windows }) => windows[0].resetsAt)).size).toBeGreaterThan(2);
  });

  test("is started on earlier when a tick can do little, or few ticks find work", () => {
    const rig = trained(office, { maxLanes: 2 });
    const windows = [short(0, null), week(40, 40 * 60, rig.now)];
    const options = { habits: rig.habits, now: rig.now, maxLanes: 2 };
    expect(decide(windows, options).lanes).toBe(0);
    expect(decide(windows, { ...options, tokensPerTick: 150_000 }).lanes).toBeGreaterThan(0);
    expect(decide(windows, { ...options, uptake: 0.15 }).lanes).toBeGreaterThan(0);
  });

  test("is spent before a machine that is off at weekends goes off", () => {
    const weekdays = (hour) => hour % WEEK_HOURS < 120;
    const world = { owner: (hour) => (weekdays(hour) ? office.owner(hour) : 0), awake: weekdays };
    expect(usedAtEnd(trained(world, { maxLanes: 2 }).pass(WEEK_HOURS, world))).toBeGreaterThanOrEqual(78);
  });

  test("stays under a ceiling", () => {
    const rig = trained({}, { ceilings: [{ minutes: 10080, percent: 60 }] });
    expect(usedAtEnd(rig.pass(WEEK_HOURS))).toSatisfy((used) => used >= 57 && used <= 60);
  });

  test("stays within a tighter per-model window", () => {
    const reshape = ([a, b]) => [a, b, { ...b, scope: "Opus", usedPercent: Math.min(100, 2 * b.usedPercent) }];
    const rig = trained({ reshape }, { model: "opus" });
    expect(usedAtEnd(rig.pass(WEEK_HOURS, { reshape }))).toSatisfy((used) => used >= 94 && used < 100);
  });

  test("is spent at once when the reset moves closer, and the jump is not put down to the owner", () => {
    const rig = trained(office);
    rig.pass(20, office);
    const resetsAt = rig.now + 3 * HOUR;
    const log = rig.pass(2, { reshape: ([a, b]) => [a, { ...b, resetsAt, usedPercent: b.usedPercent + 30 }] });
    expect(log[0].lanes).toBe(1);
    expect(log[0].outlook[1].ownerNeedPercent).toBeLessThan(2);
  });

  test("is a month's surplus too, from the first month on", () => {
    const rig = createRig({ cap: 2000, days: 30, maxLanes: 2 });
    expect(usedAtEnd(rig.pass(30 * 24, office))).toBeGreaterThanOrEqual(98);
  });
});

test("the reserve is kept while the owner could use it, and released as the reset nears", () => {
  const rig = trained(office, { cap: Infinity });
  const now = rig.now + 34 * HOUR;
  const lanesWith = (minutesLeft) =>
    decide([short(82, minutesLeft, now)], { habits: rig.habits, now, claim: "requested" }).lanes;
  expect([lanesWith(280), lanesWith(20)]).toEqual([0, 1]);
});

describe("observe", () => {
  const reading = (at, windows) => ({ at, windows, paidOverage: false });
  const first = observe(noHabits(), reading(START, [short(10, 200), week(10, 999)]), 0);
  const seesOwner = (habits, now) =>
    /at work/.test(decide([short(10, 200), week(10, 999)], { habits, now, claim: "approved" }).reason);

  test("starts afresh from habits of another version", () => {
    expect(observe({ version: 0 }, reading(START, [short(10, 200), week(10, 999)]), 0)).toEqual(first);
  });

  test.each([
    ["seen again", reading(START, [short(10, 200), week(10, 999)])],
    ["that is impossible", reading(START + MINUTE, [short(-5, 200)])],
    ["that leaves the five-hour window out", reading(START + MINUTE, [week(10, 999)])],
  ])("learns nothing from a reading %s", (_, next) => {
    expect(observe(first, next, 0)).toBe(first);
  });

  test("takes up a new plan once the old window has been gone for a day", () => {
    const now = START + 2 * DAY;
    const next = reading(now, [week(10, 999, now)]);
    expect(observe(first, next, 0)).toEqual(observe(noHabits(), next, 0));
  });

  test("sees the owner in a rise between readings seconds apart, but not in a dip and its recovery", () => {
    const after = (habits, seconds, used) =>
      observe(habits, reading(START + seconds * SECOND, [short(used, 200), week(10, 999)]), 0);
    expect(seesOwner(after(first, 5, 12), START + MINUTE)).toBe(true);
    expect(seesOwner(after(after(first, 5, 8), 10, 10), START + MINUTE)).toBe(false);
  });

  test("sees the owner in a fraction of a month's percent", () => {
    const habits = observe(noHabits(), reading(START, [month(10, 9999)]), 0);
    const now = START + 15 * MINUTE;
    const windows = [month(10.1, 9999)];
    const options = { habits: observe(habits, reading(now, windows), 0), now, claim: "approved" };
    expect(decide(windows, options).reason).toMatch(/at work/);
  });

  test("goes on learning after the clock is set back", () => {
    const at = START - 2 * HOUR;
    const back = observe(first, reading(at, [short(10, 100)]), 0);
    const later = observe(back, reading(at + MINUTE, [short(14, 100)]), 0);
    const options = { habits: later, now: at + MINUTE, claim: "approved" };
    expect(decide([short(14, 100)], options).reason).toMatch(/at work/);
  });
});
