import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MINUTE } from "../../../src/model/time.ts";
import { type Gate, gateNote, readGate } from "../../../src/report/gate/index.ts";

const contract = (more = {}, event = {}) => ({
  kind: "contract",
  contract: { goal: "Ship", nonGoals: [], risks: [], criteria: [{ command: "make test" }], ...more },
  ...event,
});
const receiptOf = (exitCode, tree = "final", argv = ["make", "test"]) => ({
  name: "run",
  argv,
  exitCode,
  ms: 1,
  tree,
  output: { file: "out", sha256: "0" },
});
const ran = (...args: Parameters<typeof receiptOf>) => ({ kind: "receipt", receipt: receiptOf(...args) });
const work = (...files) => ({ kind: "work", summary: "Edit", files });
const ticks = (...percents) => percents.map((percent) => ({ kind: "checkpoint", percent }));
const finished = (result) => ({ type: "step-finished", key: "step#1", result, ms: 0, evidence: [] });
const entriesOf = (events, job = "j1") =>
  events.map((event, seq) => ({ seq, at: 0, job, event: event.type ? event : gateNote(event) }));
const gateOf = (events, situation = {}) => readGate(entriesOf(events), { now: 0, tree: "final", ...situation }) as Gate;

describe("criteria", () => {
  test("one passes exactly when the last run of its own command on the final tree exited 0", () => {
    const run = fc.record({
      exitCode: fc.constantFrom(0, 1, null),
      tree: fc.constantFrom("final", "earlier"),
      argv: fc.constantFrom(
        ["make", "test"],
        ["sh", "-c", "make test"],
        ["make test"],
        ["true"],
        ["echo", "make", "test"],
      ),
    });
    const isOwn = (argv) => argv[0] === "make" || argv[0] === "sh";
    fc.assert(
      fc.property(fc.array(run), (runs) => {
        const gate = gateOf([
          contract(),
          ...runs.map(({ exitCode, tree, argv }) => ran(exitCode, tree, argv)),
          ...ticks(100),
        ]);
        expect(gate.green).toBe(runs.findLast(({ tree, argv }) => tree === "final" && isOwn(argv))?.exitCode === 0);
        expect(gate.notProven.length).toBeGreaterThan(gate.green ? 0 : 1);
      }),
      { seed: 7 },
    );
  });

  test("no criterion, or one in words alone, is red", () => {
    expect(gateOf([contract({ criteria: [] })]).objections).toEqual(["There is no done-criterion"]);
    expect(gateOf([contract({ criteria: [{ text: "make test" }] }), ran(0)]).criteria[0]?.status).toBe("no-command");
  });

  test("a step's receipts count, and an agent's answer that imitates them does not", () => {
    const imitation = finished({ answer: { gate: [ran(0)], receipts: [receiptOf(0)] } });
    expect(gateOf([finished({ gate: [contract()] }), imitation]).green).toBe(false);
    expect(gateOf([finished({ gate: [contract()] }), finished([receiptOf(0)])]).green).toBe(true);
  });

  test("passing after a failure on the same tree is a near miss, and not proof that it always holds", () => {
    const gate = gateOf([contract(), ran(1), ran(0)]);
    expect(gate.nearMisses).toEqual(["make test: failed 1 time first"]);
    expect(gate.notProven[0]).toContain("holds every time");
  });
});

describe("goalposts", () => {
  const weaker = { criteria: [{ command: "true" }] };
  const passes = ran(0, "final", ["true"]);

  test("a change before any work moves nothing", () => {
    expect(gateOf([contract(), contract(weaker), passes])).toMatchObject({ green: true, goalposts: [] });
  });

  test("a dropped criterion must be met all the same, unless the owner approved", () => {
    expect(gateOf([contract(), work(), contract(weaker), passes]).green).toBe(false);
    expect(gateOf([contract(), work(), contract(weaker), passes, ran(0)]).green).toBe(true);
    const approved = gateOf([contract(), work(), contract(weaker, { approved: true }), passes]);
    expect([approved.green, approved.notProven[0]]).toEqual([true, expect.stringContaining("make test")]);
  });

  test("every part of the contract is watched", () => {
    const { goalposts } = gateOf([
      contract({ nonGoals: ["docs"] }),
      work(),
      contract({ goal: "Less", deadline: 0, risks: ["Slow"] }),
    ]);
    expect(goalposts.map(({ change }) => change)).toEqual([
      'The goal "Ship" became "Less"',
      "The deadline moved from none to 1970-01-01T00:00:00.000Z",
      'The non-goal "docs" was removed',
      'The risk "Slow" was added',
    ]);
  });
});

describe("pace and drift", () => {
  const times = (amount, event) => Array(amount).fill(event);

  test("a checkpoint is due after 8 steps or 45 minutes", () => {
    const isDue = (events, now = 0) => gateOf([contract(), ...events], { now }).checkpointDue;
    expect([isDue(times(7, work())), isDue(times(8, work())), isDue([...times(8, work()), ...ticks(1)])]).toEqual([
      false,
      true,
      false,
    ]);
    expect([isDue([], 44 * MINUTE), isDue([], 45 * MINUTE)]).toEqual([false, true]);
  });

  test("four edits of one file are flagged, unless a check comes between them", () => {
    const flags = (...events) => gateOf([contract(), ...times(3, work("a.js")), ...events]).drift;
    expect(flags(work("b.js"))).toEqual([]);
    expect(flags(ran(1), work("a.js"))).toEqual([]);
    expect(flags({ ...ran(0), edited: ["a.js"] })).toMatchObject([{ kind: "thrashing", open: true }]);
    expect(flags(work("a.js"), ran(1))).toMatchObject([{ kind: "thrashing", open: false }]);
  });

  test.each([
    ["Do not touch the billing module", "src/billing/tax.ts", true],
    ["Do not touch the billing module", "src/modules/touch.ts", false],
    ["no changes to docs/api/.", "docs/api/v1.md", true],
    ["docs/api/", "docs/guide.md", false],
    ["*.sql", "db/001.sql", true],
    ["Leave package.json alone", "package.json", true],
    ["Do not", "src/a.ts", false],
  ])("the non-goal %j and the file %s: %s", (nonGoal, file, isFlagged) => {
    expect(gateOf([contract({ nonGoals: [nonGoal] }), work(file)]).drift).toHaveLength(Number(isFlagged));
  });

  test("three checkpoints that beat no earlier one stop the run, until a gain or a retry", () => {
    const stop = (...events) => gateOf([contract(), ...events]).stop;
    expect(stop(...ticks(50, 10, 20))).toBeUndefined();
    expect(stop(...ticks(50, 10, 20, 50))).toContain("no gain on 50%");
    expect(stop(...ticks(50, 10, 20, 50, 51))).toBeUndefined();
    expect(stop(...ticks(50, 50, 50), { kind: "checkpoint", percent: 50, finished: 1 })).toBeUndefined();
    const retried = [...entriesOf([contract(), ...ticks(0, 0, 0)]), ...entriesOf([contract(), ...ticks(0)], "j2")];
    expect(readGate(retried, { now: 0 })?.stop).toBeUndefined();
  });

  test("proof that comes after the deadline is said to be late", () => {
    const firstDoubt = (deadline) => gateOf([contract({ deadline }), ran(0)]).notProven[0];
    expect(firstDoubt(-1)).toContain("by the deadline");
    expect(firstDoubt(1)).not.toContain("by the deadline");
  });

  test("the deadline stops the run", () => {
    const stop = (now) => gateOf([contract({ deadline: MINUTE })], { now }).stop;
    expect([stop(MINUTE - 1), stop(3 * MINUTE)]).toEqual([undefined, "The deadline passed 2 min ago"]);
  });
});
