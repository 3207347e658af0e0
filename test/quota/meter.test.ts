import { describe, expect, it } from "vitest";
import { DAY, MINUTE } from "../../src/model/time.ts";
import { claudeRig, zaiRig } from "./rig.ts";
import { SAMPLE_TIME, sample } from "./samples.ts";

describe("Z.ai", () => {
  it("is read by each new process, and again only once we have spent", async () => {
    const { tick, server, spend } = await zaiRig();
    await tick().ask("now");
    const account = tick();
    await account.ask("now");
    await account.ask("surplus");
    expect(server.requests).toHaveLength(2);

    server.set({ fiveHour: { usedPercent: 100, resetsIn: 40 } });
    spend(1);
    expect(await account.ask("now")).toMatchObject({ lanes: 0, reading: { windows: [{ usedPercent: 100 }] } });
    await account.ask("now", { unrecordedTokens: 1 });
    expect(server.requests).toHaveLength(4);
  });

  it("shares one read among lanes, and one failure too", async () => {
    const { tick, server, store } = await zaiRig();
    const account = tick();
    const verdicts = await Promise.all([1, 2, 3].map(() => account.ask("now")));
    expect(verdicts.map(({ lanes }) => lanes > 0)).toEqual([true, true, true]);
    expect([server.requests.length, store.readings.since(0).length]).toEqual([1, 1]);

    server.reply({ status: 500 });
    const failing = tick();
    await Promise.all([failing.ask("now"), failing.ask("now")]);
    expect((await failing.ask("now")).reason).toContain("HTTP 500");
    expect(server.requests).toHaveLength(2);
  });

  it("reads again for a lane that spent after the shared read began", async () => {
    const { tick, server } = await zaiRig();
    const account = tick();
    await Promise.all([account.ask("now"), account.ask("now", { unrecordedTokens: 5 })]);
    expect(server.requests).toHaveLength(2);
  });

  it("does not fall back on an old reading", async () => {
    const { tick, server, spend } = await zaiRig();
    const account = tick();
    await account.ask("now");
    spend(1);
    server.reply({ status: 429 });
    expect((await account.ask("now")).lanes).toBe(0);
  });

  it.each([30, -30])("reads again after the clock jumps by %d minutes", async (minutes) => {
    const { tick, server, pass } = await zaiRig();
    const account = tick();
    await account.ask("now");
    pass(minutes);
    await account.ask("now");
    expect(server.requests).toHaveLength(2);
  });

  it("reads again when the machine slept during the read", async () => {
    const { tick, server, pass, clock } = await zaiRig();
    server.reply({
      before() {
        pass(20);
        server.set({ fiveHour: { usedPercent: 100, resetsIn: 20 } });
      },
    });
    expect(await tick().ask("now")).toMatchObject({ lanes: 0, reading: { at: clock() } });
  });

  it("backs off across ticks on a 429 with Retry-After 0, longer each time, until a read works", async () => {
    const { tick, server, pass, clock } = await zaiRig();
    server.reply({ status: 429, headers: { "retry-after": "0" } });
    const readAt = [];
    for (let ticks = 0; ticks < 30; ticks += 1, pass(5)) {
      const before = server.requests.length;
      expect(await tick().ask("now")).toMatchObject({ lanes: 0, reason: expect.stringContaining("next try is in") });
      if (server.requests.length > before) readAt.push((clock() - SAMPLE_TIME) / MINUTE);
    }
    expect(readAt).toEqual([0, 20, 60, 140]);

    pass(160);
    server.set({ fiveHour: { usedPercent: 10, resetsIn: 40 } });
    expect((await tick().ask("now")).lanes).toBeGreaterThan(0);
    server.reply({ status: 429 });
    expect((await tick().ask("now")).reason).toContain("in 20 min");
  });

  it("keeps to a longer Retry-After", async () => {
    const { tick, server } = await zaiRig();
    server.reply({ status: 429, headers: { "retry-after": "3600" } });
    expect((await tick().ask("now")).reason).toContain("in 1 h.");
  });

  it("learns from a reading, but not beside another process's shift", async () => {
    const { tick, store } = await zaiRig();
    await tick(true).ask("now");
    expect(store.state.get("quota:zai:habits")).toBeUndefined();
    await tick().ask("now");
    expect(store.state.get("quota:zai:habits")).toBeDefined();
  });
});

describe("Claude", () => {
  const event = (fiveHour: number | null) => ({
    kind: "windows" as const,
    windows: [
      { minutes: 300, usedPercent: fiveHour, resetsAt: SAMPLE_TIME + 40 * MINUTE },
      { minutes: 10080, usedPercent: 50, resetsAt: SAMPLE_TIME + 3 * DAY },
    ],
  });

  it.each([
    ["a good reply", sample("claude/cli-get-usage")],
    ["a reply of an unknown shape", { type: "control_response" }],
  ])("is read every quarter of an hour by idle ticks, given %s", async (_, reply) => {
    const { tick, pass, reads, answer } = claudeRig();
    answer(reply);
    for (let minute = 0; minute < 40; minute += 1, pass(1)) await tick().ask("surplus");
    expect(reads()).toBe(3);
  });

  it("is read at most every five minutes while we spend", async () => {
    const { tick, pass, reads, spend } = claudeRig();
    const account = tick();
    for (let minute = 0; minute < 11; minute += 1, pass(1)) {
      await account.ask("now");
      spend(1000);
    }
    expect(reads()).toBe(3);
  });

  it("never acts on a kept reading whose window has ended", async () => {
    const { tick, pass, reads } = claudeRig();
    pass(38);
    await tick().ask("now");
    pass(3);
    expect(await tick().ask("now")).toMatchObject({ lanes: 0, reason: expect.stringContaining("stale") });
    expect(reads()).toBe(1);
    pass(2);
    await tick().ask("now");
    expect(reads()).toBe(2);
  });

  it("renews the reading from a run's events, without a read", async () => {
    const { tick, pass, reads, spend, clock } = claudeRig();
    const account = tick();
    await account.ask("now");
    pass(6);
    spend(1000);
    expect(account.report(event(61))).toBeUndefined();
    expect((await account.ask("now")).reading).toMatchObject({
      at: clock(),
      paidOverage: false,
      windows: [{ usedPercent: 61 }, { usedPercent: 50 }, { usedPercent: 88, scope: "Fable" }],
    });
    expect(reads()).toBe(1);
  });

  it.each([
    ["has no figure", null, 0],
    ["is minutes old", 61, 3],
  ])("reads after all when the event %s", async (_, percent, age) => {
    const { tick, pass, reads, spend } = claudeRig();
    const account = tick();
    await account.ask("now");
    pass(6);
    account.report(event(percent));
    pass(age);
    spend(1000);
    await account.ask("now");
    expect(reads()).toBe(2);
  });

  it("waits for a reading when an account that can bill has spent unseen", async () => {
    const { tick, spend, answer } = claudeRig();
    const reply = sample("claude/cli-get-usage");
    reply.response.response.rate_limits.extra_usage.is_enabled = true;
    answer(reply);
    const account = tick();
    expect((await account.ask("now", { stepTokens: 100_000 })).lanes).toBeGreaterThan(0);
    spend(900_000_000);
    expect(await account.ask("now", { stepTokens: 100_000 })).toMatchObject({
      lanes: 0,
      reason: "Waiting for a reading that shows our last 900M tokens.",
    });
  });
});
