import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { Refusal } from "../../src/model/quota.ts";
import { DAY, MINUTE } from "../../src/model/time.ts";
import { claudeRig, createRig, zaiRig } from "./rig.ts";
import { SAMPLE_TIME, sample } from "./samples.ts";

const inMinutes = (minutes: number) => SAMPLE_TIME + minutes * MINUTE;
const refusal = (kind: Refusal, resetsAt?: number) =>
  ({ kind: "refusal", refusal: kind, detail: "no", resetsAt }) as const;
const ROOMY = { fiveHour: { usedPercent: 20, resetsIn: 200 }, weekly: { usedPercent: 10, resetsIn: 3000 } };

describe("a verdict", () => {
  it("burns a window that is about to expire", async () => {
    const { tick } = await zaiRig();
    const verdict = await tick().ask("surplus");
    expect(verdict.lanes).toBeGreaterThan(0);
    expect(verdict.expiresAt).toBe(inMinutes(40));
  });

  it("is read with the binary that agent.path names, found as the agent finds it", async () => {
    const { dir, reads } = claudeRig();
    const provider = { kind: "claude", agent: { path: "bin/claude" } };
    const { home, tick } = createRig(() => provider, { PATH: "/usr/bin:/bin", HOME: dir });
    symlinkSync(dir, join(home.dir, "bin"));
    expect((await tick().ask("now")).reading).toBeDefined();
    expect(reads()).toBe(1);
  });

  it("expires with the longest window, whichever resets first", async () => {
    const { tick } = await zaiRig(ROOMY);
    expect((await tick().ask("now")).expiresAt).toBe(inMinutes(3000));
  });

  it("is a skip when the reset has passed", async () => {
    const { tick, store } = await zaiRig({ fiveHour: { usedPercent: 10, resetsIn: -30 } });
    expect(await tick().ask("now")).toMatchObject({ lanes: 0, reason: expect.stringContaining("stale") });
    expect(store.readings.since(0)).toEqual([]);
  });

  it("is a skip when the reset is impossible, unless the owner says now", async () => {
    const { tick, server } = await zaiRig();
    server.reply({ body: sample("zai/reset-beyond-window") });
    expect(await tick().ask("requested")).toMatchObject({ lanes: 0, reason: expect.stringContaining("impossible") });
    expect((await tick().ask("now")).lanes).toBeGreaterThan(0);
  });

  it.each([
    [15, false],
    [{ five_hour: 15 }, false],
    [{ weekly: 5 }, false],
    [{ five_hour: 90, monthly: 5 }, true],
  ])("keeps to a ceiling of %j", async (ceiling, runs) => {
    const { tick } = await zaiRig(ROOMY, { ceiling_percent: ceiling });
    expect((await tick().ask("now")).lanes > 0).toBe(runs);
  });

  it("stops short of Z.ai's limit, since overage may be on", async () => {
    const { tick } = await zaiRig({ fiveHour: { usedPercent: 98, resetsIn: 40 } });
    expect((await tick().ask("now")).lanes).toBe(0);
  });
});

describe("a refusal", () => {
  it.each(["overage", "spent"] as const)("%s ends the agents and blocks until the reset", async (kind) => {
    const { tick, pass } = await zaiRig(ROOMY);
    expect(tick().report(refusal(kind, inMinutes(90)))).toMatch(/^A run/);
    pass(89);
    const account = tick();
    expect(account.unblock()).toBe(false);
    const verdict = await account.ask("now");
    expect(verdict).toMatchObject({ lanes: 0, reason: expect.stringContaining("for 1 min") });
    expect(verdict.needsUser).toBeUndefined();
    pass(1);
    expect((await tick().ask("now")).lanes).toBeGreaterThan(0);
  });

  it.each([undefined, inMinutes(-5), inMinutes(400 * 1440)])("with a reset of %s uses the reading's", async (at) => {
    const { tick } = await zaiRig(ROOMY);
    const account = tick();
    await account.ask("now");
    account.report(refusal("overage", at));
    expect((await account.ask("now")).reason).toContain("for 3 h 20 min");
  });

  it("never shortens a block", async () => {
    const { tick } = await zaiRig(ROOMY);
    for (const signal of [refusal("spent", inMinutes(120)), refusal("spent", inMinutes(10)), refusal("throttled")]) {
      tick().report(signal);
    }
    expect((await tick().ask("now")).reason).toContain("for 2 h");
  });

  it("binds a lane whose read was already under way", async () => {
    const { tick } = await zaiRig(ROOMY);
    const account = tick();
    const asking = account.ask("now");
    account.report(refusal("overage", inMinutes(90)));
    expect((await asking).lanes).toBe(0);
  });

  it.each(["fair-use", "overage"] as const)("%s with no known reset waits for the owner", async (kind) => {
    const { tick, pass, server } = await zaiRig({ fiveHour: { usedPercent: 0 } });
    expect(tick().report(refusal(kind))).toBeDefined();
    pass(90 * 1440);
    expect((await tick().ask("now")).needsUser?.remedy).toContain("nightshift quota --unblock zai");
    expect(server.requests).toHaveLength(kind === "fair-use" ? 0 : 1);
    expect(tick().unblock()).toBe(true);
    expect((await tick().ask("now")).lanes).toBeGreaterThan(0);
  });

  it("of the login needs the user, and the next tick tries again", async () => {
    const { tick } = await zaiRig(ROOMY);
    const account = tick();
    expect(account.report(refusal("auth"))).toContain("credential");
    expect(await account.ask("now")).toMatchObject({ lanes: 0, needsUser: { code: "quota-auth" } });
    expect((await tick().ask("now")).lanes).toBeGreaterThan(0);
  });

  it("for throttling ends no agent, and pauses longer each time", async () => {
    const { tick, pass } = await zaiRig(ROOMY);
    for (const minutes of [1, 2, 4]) {
      // Two lanes that meet the same throttling are one strike.
      expect([tick().report(refusal("throttled")), tick().report(refusal("throttled"))]).toEqual([
        undefined,
        undefined,
      ]);
      expect((await tick().ask("now")).reason).toContain(`for ${minutes} min`);
      pass(minutes);
    }
    pass(61);
    tick().report(refusal("throttled"));
    expect((await tick().ask("now")).reason).toContain("for 1 min");
  });
});

describe("reset times that a run reports", () => {
  const seen = (minutes: number) => ({
    kind: "windows" as const,
    windows: [{ minutes: 300, usedPercent: null, resetsAt: inMinutes(minutes) }],
  });

  it.each([
    ["jitter", { usedPercent: 10, resetsIn: 40 }, 0, 40.9],
    ["a window that the run started", { usedPercent: 0 }, 0, 300],
    ["a reset that has just passed", { usedPercent: 10, resetsIn: 40 }, 41, 341],
    ["a clock that is a minute behind", { usedPercent: 10, resetsIn: 40 }, 39, 340],
  ])("allow for %s", async (_, fiveHour, later, reported) => {
    const { tick, pass } = await zaiRig({ fiveHour });
    const account = tick();
    await account.ask("now");
    pass(later);
    expect(account.report(seen(reported))).toBeUndefined();
  });

  it("stop the account when they differ, until a reading shows that the reset had moved", async () => {
    const { tick, server } = await zaiRig();
    const account = tick();
    await account.ask("now");
    expect(account.report(seen(100))).toContain("another account");
    expect(await tick().ask("now")).toMatchObject({ lanes: 0, needsUser: { code: "quota-other-account" } });
    server.set({ fiveHour: { usedPercent: 10, resetsIn: 100 } });
    expect((await tick().ask("now")).lanes).toBeGreaterThan(0);
  });
});

describe("a budget", () => {
  const budget = (more = {}) =>
    createRig(() => ({ kind: "budget", tokens_per_day: 1000, agent: { command: "true" }, ...more }));

  it("runs to its last token with no reserve, over a rolling day", async () => {
    const { tick, spend, pass } = budget();
    spend(600);
    pass(600);
    spend(399);
    expect(await tick().ask("surplus")).toMatchObject({
      lanes: 2,
      tokens: 1,
      expiresAt: null,
      reading: { windows: [{ minutes: 1440, usedPercent: 99.9, resetsAt: null }] },
    });
    expect((await tick().ask("now", { unrecordedTokens: 1 })).lanes).toBe(0);
    pass(DAY / MINUTE - 600);
    expect((await tick().ask("surplus")).tokens).toBe(601);
  });

  it("opens no more lanes than its tokens can feed", async () => {
    expect((await budget().tick().ask("surplus", { stepTokens: 5000 })).lanes).toBe(1);
  });

  it("keeps to its ceiling", async () => {
    expect((await budget({ ceiling_percent: 40 }).tick().ask("now")).tokens).toBe(400);
  });
});
