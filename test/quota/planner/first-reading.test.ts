import { describe, expect, test } from "vitest";
import { MINUTE } from "../../../src/model/time.ts";
import { decide, month, START, short, unknown, week } from "./rig.ts";

const DAY_MINUTES = 24 * 60;
const opus = (window) => ({ ...window, scope: "Opus" });

describe("surplus on a first reading", () => {
  test.each([
    ["a five-hour window 50 minutes from its reset", [short(10, 50)]],
    ["a five-hour window 5 minutes from its reset", [short(10, 5)]],
    ["a five-hour window just outside the reserve", [short(75, 30)]],
    ["the reserve, in the last minutes", [short(85, 6)]],
    ["a week's last minutes, with the five-hour window unstarted", [short(0, null), week(10, 45)]],
    ["a week's last minutes, with the five-hour window busy", [short(40, 200), week(10, 45)]],
    ["a month's last minutes", [month(30, 20)]],
    ["a five-hour window's last minutes, in a week far behind its pace", [short(10, 30), week(10, DAY_MINUTES)]],
  ])("burns %s", (_, windows) => {
    const plan = decide(windows, { reading: { paidOverage: null } });
    const firstReset = Math.min(...windows.map(({ resetsAt }) => resetsAt ?? Infinity));
    expect(plan).toMatchObject({ lanes: 1, tokens: null, until: firstReset, nextBurnAt: START });
    expect(plan.reason).toMatch(/would expire unused/);
  });

  test.each([
    [[short(10, 51)], /can wait 1 min/],
    [[short(10, 180)], /can wait 2 h 10 min/],
    [[short(10, 4.9)], /too soon to start/],
    [[short(10, 3), week(10, 40)], /5 h window .* too soon to start/],
    [[short(85, 40)], /kept as your reserve/],
    [[short(0, null)], /has not started/],
    [[short(10, 30), week(95, 2 * DAY_MINUTES)], /weekly window is 95% used .* reserve/],
    [[short(10, 30), week(60, 4 * DAY_MINUTES)], /weekly window is 60% used .* forecast need/],
    [[short(10, 200), week(10, 3 * DAY_MINUTES)], /can wait/],
    [[unknown(0, 20)], /nothing is known to expire/],
    [[short(10, 30), unknown(90, null)], /unknown-length window is 90% used/],
  ])("skips %j", (windows, reason) => {
    const plan = decide(windows);
    expect(plan).toMatchObject({ lanes: 0, tokens: 0 });
    expect(plan.reason).toMatch(reason);
  });

  test("says what the owner will need, what will expire and when it will burn", () => {
    const plan = decide([short(20, 150), unknown(5, null)]);
    expect(plan.outlook).toMatchObject([
      { ownerNeedPercent: 20, expiringPercent: 60 },
      { ownerNeedPercent: null, expiringPercent: null },
    ]);
    expect(plan.nextBurnAt).toBe(START + 100 * MINUTE);
  });

  test("expects no burn from a week that is used faster than its pace", () => {
    expect(decide([short(10, 30), week(60, 4 * DAY_MINUTES)]).nextBurnAt).toBeNull();
  });

  test("keeps the reserve that is set", () => {
    expect(decide([short(60, 30)]).lanes).toBe(1);
    expect(decide([short(60, 30)], { reservePercent: 50 }).lanes).toBe(0);
    expect(decide([short(85, 30)], { reservePercent: 0 }).lanes).toBe(1);
  });

  test("runs fewer lanes in less room", () => {
    expect([10, 65, 75].map((used) => decide([short(used, 30)], { maxLanes: 4 }).lanes)).toEqual([4, 2, 1]);
  });
});

describe("claims", () => {
  const granted = (windows, options) =>
    ["surplus", "approved", "requested", "now"].filter((claim) => decide(windows, { claim, ...options }).lanes > 0);

  test.each([
    ["burn timing binds only surplus", [short(10, 200)], ["approved", "requested", "now"]],
    ["the forecast does not bind the owner's own requests", [short(60, 200)], ["requested", "now"]],
    ["the reserve binds all but --now", [short(85, 200)], ["now"]],
    ["a near reset does not hold up the owner", [short(10, 2)], ["requested", "now"]],
    ["a missing reset time stops all but --now", [short(30, null)], ["now"]],
  ])("%s", (_, windows, claims) => {
    expect(granted(windows)).toEqual(claims);
  });

  test.each([
    [[short(10, 30), week(100, 40)], {}, /weekly window is spent and resets in 40 min/],
    [[short(10, 30)], { blocked: true }, /refuses included quota/],
    [[], {}, /no quota window/],
    [[short(-1, 30)], {}, /impossible amount/],
    [[short(Number.NaN, 30)], {}, /impossible amount/],
    [[short(10, 540)], {}, /impossible reset/],
    [[short(10, Number.NaN)], {}, /impossible reset/],
    [[{ ...short(10, 30), minutes: 0 }], {}, /impossible length/],
    [[short(10, -1)], {}, /already ended/],
    [[short(10, 30)], { at: START - 60 * MINUTE }, /stale: it is 1 h old/],
    [[short(10, 30)], { at: START + 60 * MINUTE }, /future/],
  ])("all stop at %j %j", (windows, reading, reason) => {
    expect(granted(windows, { reading })).toEqual([]);
    expect(decide(windows, { reading, claim: "now" }).reason).toMatch(reason);
  });

  test("all stop at a ceiling, which binds only the windows that it names", () => {
    const windows = [short(10, 30), week(50, 40)];
    const ceilings = [{ minutes: windows[1].minutes, percent: 50 }];
    expect(granted(windows, { ceilings })).toEqual([]);
    expect(decide(windows, { ceilings }).reason).toMatch(/weekly .* ceiling of 50%/);
    expect(granted(windows, { ceilings: [{ minutes: 300, percent: 50 }] })).toHaveLength(4);
    expect(granted(windows, { ceilings: [{ percent: 50 }] })).toEqual([]);
  });

  test.each([
    [false, false, 1],
    [null, false, 0],
    [null, true, 1],
    [true, false, 0],
    [true, true, 0],
  ])("near the limit, with paidOverage %s and cannotBill %s, --now gets %i lanes", (paidOverage, cannotBill, lanes) => {
    const plan = decide([short(95, 30)], { claim: "now", reading: { paidOverage }, cannotBill });
    expect(plan.lanes).toBe(lanes);
    expect(plan.reason).toMatch(lanes ? /is free/ : /billed/);
  });

  test.each([
    ["claude-opus-4-5", 0],
    ["opus", 0],
    [null, 0],
    ["claude-sonnet-4-5", 1],
  ])("a spent Opus window leaves the model %s with %i lanes", (model, lanes) => {
    expect(decide([week(10, 30), opus(week(100, 30))], { model }).lanes).toBe(lanes);
  });

  test("a per-model window that is about to reset invites no work while the account's week goes on", () => {
    expect(decide([week(10, 3 * DAY_MINUTES), opus(week(0, 30))]).lanes).toBe(0);
  });
});
