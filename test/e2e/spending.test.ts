import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/model/time.ts";
import { openContext } from "../../src/shift/context.ts";
import { measureLoad } from "../../src/shift/load.ts";
import { runTick } from "../../src/shift/tick.ts";
import { parts } from "../support/parts.ts";
import { EXPIRING, startQuotaServer, type Windows } from "../support/quota-server.ts";
import { scriptedProvider } from "../support/scripted-agent.ts";
import { finishedSteps, LOOKS, startDesk, timedScene } from "./spending-rig.ts";

const ONE_CHANGE = { enabled_tasks: ["code-quality"] };
const NOTHING_FOUND = "answer({ findings: [] });";
const forever = () => new Promise(() => {});

async function zaiScene({ windows = EXPIRING as Windows, steps = {}, agent = {}, provider = {}, config = {} } = {}) {
  const scene = timedScene({ steps });
  const quota = await startQuotaServer({ windows, clock: scene.clock });
  const { agent: scripted } = scriptedProvider(scene.bot.dir, steps, agent);
  const zai = { kind: "zai", api_url: quota.url, agent: scripted, ...provider };
  scene.configure({ providers: [zai], ...ONE_CHANGE, ...config });
  return { ...scene, quota, zai };
}

describe.skipIf(!parts.bwrap)("spending", () => {
  test("a tick that reads and skips makes one request, and a job one for each agent's step", async () => {
    const { bot, quota } = await zaiScene({ windows: { fiveHour: { usedPercent: 10, resetsIn: 200 } } });
    expect([(await bot.json("run")).decision, quota.requests.length]).toEqual(["skip", 1]);
    expect((await bot.json("run", "--now")).jobs).toMatchObject([{ outcome: "branch" }]);
    expect(quota.requests.length - 1).toBeLessThanOrEqual(4);
  });

  test("ticks that have quota on offer and find no work are counted, so that the next burn starts earlier", async () => {
    const { bot } = await zaiScene();
    for (const decision of ["run", "skip", "skip"]) expect((await bot.json("run")).decision).toBe(decision);
    await bot.json("dry-run");
    const { store, config } = openContext(bot.env);
    expect(measureLoad(store, config).uptake).toBe(0.5);
  });

  test("the quota that expires first is spent first, and the next takes over when it is spent", async () => {
    const { bot, quota, zai, configure, runTask } = await zaiScene();
    const sooner = await startQuotaServer({ windows: { fiveHour: { usedPercent: 10, resetsIn: 30 } } });
    const providers = [scriptedProvider(bot.dir), zai, { ...zai, name: "sooner", api_url: sooner.url }];
    configure({ providers });
    const spent = () => ["sooner", "zai", "budget"].map((name) => bot.store().spend.since(name, 0) > 0);

    await runTask("look-1");
    expect(spent()).toEqual([true, false, false]);
    sooner.set({ fiveHour: { usedPercent: 100, resetsIn: 30 } });
    await runTask("look-2");
    expect(spent()).toEqual([true, true, false]);
    quota.set({ fiveHour: { usedPercent: 100, resetsIn: 40 } });
    await runTask("look-3");
    expect(spent()).toEqual([true, true, true]);
  });

  test.each([
    ["max_parallel lanes with room", 10, 3],
    ["fewer near a limit that may be billed", 80, 2],
  ])("runs %s", async (_, usedPercent, lanes) => {
    let [running, most] = [0, 0];
    const desk = await startDesk(async (count) => {
      most = Math.max(most, ++running);
      while (most < lanes) await sleep(20);
      if (count <= lanes) await sleep(500);
      running--;
    });
    const { bot } = await zaiScene({
      windows: { fiveHour: { usedPercent, resetsIn: 40 } },
      steps: { analyse: desk.call + NOTHING_FOUND },
      agent: desk.agent,
      config: { enabled_tasks: LOOKS, max_parallel: 3, tasks_per_run: 4 },
    });
    await bot.json("run", "--now");
    expect([most, desk.calls() > lanes]).toEqual([lanes, true]);
  });

  test("a job that nears a reset is parked, and goes on from there in the next allowance", async () => {
    const desk = await startDesk(() => {
      quota.set({ fiveHour: { usedPercent: 11, resetsIn: 3 } });
    });
    const plan = `${desk.call} answer({ steps: ["Mend it"], files: ["sum.js"], description: "Mend the sum" })`;
    const { bot, quota, pass } = await zaiScene({ steps: { plan }, agent: desk.agent });
    const [job] = (await bot.json("run")).jobs;
    expect(job).toMatchObject({ outcome: "parked", reason: expect.stringContaining("too soon") });

    pass(15);
    quota.set({ fiveHour: { usedPercent: 2, resetsIn: 290 } });
    expect((await bot.json("run")).decision).toBe("skip");
    pass(250);
    expect((await bot.json("run")).jobs).toMatchObject([{ id: job.id, outcome: "branch" }]);
    expect(desk.calls()).toBe(1);
  });

  test("a sleep parks the running step, and the quota is read again before it goes on", async () => {
    const desk = await startDesk((count) => {
      if (count > 1) return;
      pass(120);
      quota.set({ fiveHour: { usedPercent: 100, resetsIn: 30 } });
      return forever();
    });
    const review = `${desk.call} answer({ passed: true, feedback: "Sound", issues: [] })`;
    const { bot, quota, pass } = await zaiScene({ steps: { review }, agent: desk.agent });
    const [job] = (await bot.json("run")).jobs;
    expect(job).toMatchObject({ outcome: "parked", reason: "The machine slept." });
    expect(finishedSteps(bot, job.id).join()).toContain("implement");
    expect((await bot.json("run", "--now")).decision).toBe("skip");

    pass(31);
    quota.set(EXPIRING);
    expect((await bot.json("run")).jobs).toMatchObject([{ id: job.id, outcome: "branch" }]);
  });

  test("the owner's burst beside a tiny spend does not lock the bot out", async () => {
    const desk = await startDesk((count) => count === 1 && quota.set({ fiveHour: { usedPercent: 100, resetsIn: 40 } }));
    const plan = `${desk.call} answer({ steps: ["Mend it"], files: ["sum.js"], description: "Mend the sum" })`;
    const { quota, pass, runTask } = await zaiScene({ steps: { plan }, agent: desk.agent });
    expect((await runTask()).outcome).toBe("parked");
    pass(41);
    quota.set({ fiveHour: { usedPercent: 0, resetsIn: 299 } });
    expect((await runTask()).outcome).toBe("branch");
  });

  test("only a personal Z.ai plan is spent to its limit", async () => {
    const { bot, zai, configure } = await zaiScene({ windows: { fiveHour: { usedPercent: 95, resetsIn: 40 } } });
    expect((await bot.json("run", "--now")).reason).toContain("may be billed");
    configure({ providers: [{ ...zai, personal_plan: true }], ...ONE_CHANGE });
    expect((await bot.json("run", "--now")).jobs).toMatchObject([{ outcome: "branch" }]);
  });

  test("a tick that was told to stop before it had the lock starts nothing", async () => {
    const { bot } = await zaiScene({});
    const { jobs } = await runTick(openContext(bot.env), { now: true, dryRun: false }, AbortSignal.abort());
    expect(jobs).toEqual([]);
  });

  test("an agent that reports only at its end is stopped by a reading taken while it runs", async () => {
    let ahead = 0;
    const desk = await startDesk(() => {
      quota.set({ fiveHour: { usedPercent: 94, resetsIn: 40 } });
      ahead = 6 * MINUTE;
      return forever();
    });
    const { bot, quota } = await zaiScene({ steps: { plan: desk.call }, agent: desk.agent });
    // In this process, since a jump of the real clock would pass for a sleep.
    const context = openContext(bot.env, () => Date.now() + ahead);
    const { jobs } = await runTick(context, { now: false, dryRun: false }, new AbortController().signal);
    expect(jobs).toMatchObject([{ outcome: "parked", reason: expect.stringContaining("may be billed") }]);
  });
});
