import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { OWNERS } from "../../../../bench/attention/owners.ts";
import { nightshift, random } from "../../../../bench/attention/policies.ts";
import { simulate } from "../../../../bench/attention/world.ts";
import { configSchema } from "../../../../src/config/schema.ts";
import { COST_TIERS } from "../../../../src/model/task.ts";
import { DAY, HOUR } from "../../../../src/model/time.ts";
import { UNSTEERED } from "../../../../src/sources/catalogue/attention/boxes.ts";
import { silenceIn } from "../../../../src/sources/catalogue/attention/silence.ts";
import { updateLedger } from "../../../../src/sources/catalogue/attention/trace.ts";
import { candidatesFor, estimate } from "../../../../src/sources/catalogue/selection/estimate.ts";
import { select } from "../../../../src/sources/catalogue/selection/select.ts";
import { shipped } from "../shipped.ts";

const NOW = 1000 * DAY;
const defaults = configSchema({ dir: "/", taskIds: [] }).parse({});

function offer(task, state, daysAgo, more = {}) {
  const at = NOW - daysAgo * DAY;
  const times = { createdAt: at, updatedAt: at, closedAt: state === "open" ? null : at };
  return { kind: "pr", url: `https://${task}/${daysAgo}`, body: "", state, marker: { task }, ...times, ...more };
}

const ledgerOf = (offers, before = undefined, now = NOW) => updateLedger(before, { offers, spoken: new Map(), now });

/** `repos` maps each name to its offers. */
function plan({
  repos = { app: [] },
  tasks = [...shipped.keys()],
  settings = {},
  runs = {},
  job = "",
  servedAt = {},
  hosted = false,
  ...situation
}) {
  const ledgers = new Map(Object.entries(repos).map(([name, offers]) => [name, ledgerOf(offers)]));
  const selection = select({
    standings: [...ledgers].map(([name, ledger]) => ({
      repo: { name, local: !hosted, takesIssues: true },
      settings: { ...defaults, ...settings },
      ...{ ledger, steering: UNSTEERED, misfits: {}, runs: (id) => runs[id] ?? [] },
      recent: job || servedAt[name] ? [{ id: job, updatedAt: servedAt[name] ?? 0 }] : [],
    })),
    tasks: tasks.map((id) => shipped.get(id)),
    ...{ open: [], taken: [], caps: defaults, slots: 1, forced: false, now: NOW, unaffordable: () => undefined },
    ...situation,
  });
  let state = selection.next();
  while (!state.done) {
    const { about, repo } = state.value;
    state = selection.next({ ledger: ledgers.get(repo.name), wishes: { limits: [] }, look: { pending: true } }[about]);
  }
  return { ...state.value, tasks: state.value.picks.map(({ task }) => task.id) };
}

describe("selection", () => {
  test("starts from docs and clean-up, and gives analysis the turn after two changes", () => {
    const tasks = ["perf-audit", "bug-finder", "doc-drift", "dead-code", "docs-backfill"];
    const { tasks: picked } = plan({ tasks, slots: 3, settings: { max_prs_per_repo: 9 } });
    expect(picked).toEqual(["docs-backfill", "dead-code", "doc-drift"]);
  });

  test("puts analysis before lint, until the linter has found something", () => {
    const tasks = ["lint-fix", "doc-drift"];
    expect(plan({ tasks }).tasks).toEqual(["doc-drift"]);
    const runs = { "lint-fix": [{ outcome: "pr", url: "u", branch: "b", updatedAt: 0 }] };
    expect(plan({ tasks, runs }).tasks).toEqual(["lint-fix"]);
  });

  test("prefers what was merged, here or elsewhere", () => {
    const merged = [offer("perf-audit", "merged", 10), offer("perf-audit", "merged", 20)];
    const tasks = ["docs-backfill", "perf-audit"];
    expect(plan({ tasks, repos: { app: merged } }).tasks).toEqual(["perf-audit"]);
    expect(plan({ tasks, repos: { app: [], other: merged } }).picks[0]).toMatchObject({
      repo: { name: "app" },
      task: { id: "perf-audit" },
    });
  });

  test("rests what was closed, but for --now, a rare draw and the passing of time", () => {
    const closed = (ago) => ({ app: [offer("dead-code", "closed", ago), offer("dead-code", "closed", ago + 5)] });
    const situation = { tasks: ["dead-code"], repos: closed(5), job: "j1" };
    expect(plan(situation)).toMatchObject({ tasks: [], passedOver: [{ limit: "unwanted work" }] });
    expect(plan({ ...situation, forced: true }).tasks).toEqual(["dead-code"]);
    expect(plan({ ...situation, repos: closed(200) }).tasks).toEqual(["dead-code"]);

    const draws = (now) =>
      Array.from({ length: 200 }, (_, job) => plan({ ...situation, now, job: `j${job}` }).tasks.length);
    expect(draws(NOW).filter(Boolean).length).toBeGreaterThan(2);
    expect(draws(NOW).filter(Boolean).length).toBeLessThan(30);
    expect(draws(NOW + 14 * HOUR)).toEqual(draws(NOW));
  });

  test("an owner who answers in one repo is slowed only in the other", () => {
    const repos = {
      ignored: [offer("dead-code", "open", 40), offer("bug-finder", "open", 2)],
      live: [offer("optimo", "merged", 1)],
    };
    expect(plan({ repos, slots: 2 }).picks.map(({ repo }) => repo.name)).toEqual(["live", "live"]);
    expect(plan({ repos: { ...repos, live: [] }, slots: 2 }).picks).toEqual([]);
  });

  test("keeps to the slots and the caps, and starts the cheapest first", () => {
    const small = fc.integer({ min: 0, max: 5 });
    fc.assert(
      fc.property(fc.shuffledSubarray([...shipped.keys()]), small, small, small, (tasks, slots, perRepo, overall) => {
        const { picks } = plan({
          ...{ tasks, slots, repos: { a: [], b: [] } },
          settings: { max_prs_per_repo: perRepo },
          caps: { ...defaults, max_open_prs: overall },
        });
        const pulls = picks.filter(({ task }) => task.output_mode === "pr");
        const tiers = picks.map(({ task }) => COST_TIERS.indexOf(task.cost_tier));
        expect(new Set(picks.map(({ repo, task }) => repo.name + task.id)).size).toBe(picks.length);
        expect(picks.length).toBeLessThanOrEqual(slots);
        expect(pulls.length).toBeLessThanOrEqual(overall);
        expect(pulls.filter(({ repo }) => repo.name === "a").length).toBeLessThanOrEqual(perRepo);
        expect(tiers).toEqual(tiers.toSorted());
      }),
      { seed: 5, numRuns: 60 },
    );
  });

  test.each([
    [{}, ["docs-backfill", "doc-drift", "service-advisor"]],
    [{ enabled_categories: ["analysis", "options"] }, ["doc-drift", "service-advisor"]],
    [{ enabled_tasks: ["doc-drift"] }, ["doc-drift"]],
    [{ disabled_tasks: ["doc-drift"] }, ["docs-backfill", "service-advisor"]],
    [{ max_cost_tier: "medium" }, ["docs-backfill", "doc-drift"]],
    [{ max_cost_tier: "low", tasks: { "doc-drift": { cost_tier: "low" } } }, ["docs-backfill", "doc-drift"]],
  ])("with %j, picks %j", (settings, expected) => {
    expect(plan({ tasks: ["docs-backfill", "doc-drift", "service-advisor"], slots: 3, settings }).tasks).toEqual(
      expected,
    );
  });

  test("waits out a cooldown, which the config can shorten and an error does not start", () => {
    const after = (outcome, settings = {}) =>
      plan({ tasks: ["doc-drift"], runs: { "doc-drift": [{ outcome, updatedAt: NOW - 2 * HOUR }] }, settings });
    expect(after("no-findings")).toMatchObject({ tasks: [], passedOver: [{ limit: "cooldowns" }] });
    expect(after("no-findings", { tasks: { "doc-drift": { cooldown_hours: 1 } } }).tasks).toEqual(["doc-drift"]);
    expect(after("error").tasks).toEqual(["doc-drift"]);
  });

  test.each([
    ["max_issues_per_repo", "app", { settings: { max_issues_per_repo: 1 } }],
    ["max_open_issues", "other", { caps: { ...defaults, max_open_issues: 1 } }],
  ])("%s stops a new issue and names what is in the way, but not the update of a live one", (limit, repo, cap) => {
    const beside = (task, where) =>
      plan({ tasks: ["doc-drift"], hosted: true, open: [{ repo: where, kind: "issue", task, label: "URL" }], ...cap });
    expect(beside("test-gap", repo).passedOver).toMatchObject([{ limit, reason: `${limit} (1) is reached: URL` }]);
    expect(beside("doc-drift", "app").tasks).toEqual(["doc-drift"]);
  });

  test("repos take turns, starting with the one that has waited longest", () => {
    const situation = { repos: { a: [], b: [], c: [] }, servedAt: { a: NOW - HOUR, b: NOW - DAY } };
    const served = (slots) => plan({ ...situation, slots }).picks.map(({ repo }) => repo.name);
    expect([1, 2, 3].map((slots) => served(slots).sort().join(""))).toEqual(["c", "bc", "abc"]);
  });

  test("knows which change takes the last slot", () => {
    const { picks } = plan({ tasks: ["docs-backfill", "dead-code"], slots: 2 });
    expect(picks.map(({ isLastSlot }) => isLastSlot)).toEqual([false, true]);
  });
});

describe("silence", () => {
  test("spaces jobs out more and more, and our own closing does not end it", () => {
    const retired = offer("a", "closed", 100, { closedAt: NOW - DAY, marker: { task: "a", retired: true } });
    const gapAfter = (daysAgo) =>
      (silenceIn([ledgerOf([retired])], NOW - daysAgo * DAY, NOW).nextAt - NOW) / DAY + daysAgo;
    expect([99, 80, 40, 0].map(gapAfter)).toEqual([3, 10, 30, 45]);
    expect(silenceIn([ledgerOf([offer("b", "closed", 3), retired])], NOW, NOW)).toBeUndefined();
  });

  test("allows for an owner who is always slow", () => {
    const waiting = offer("a", "open", 12);
    expect(silenceIn([ledgerOf([waiting])], 0, NOW)).toBeDefined();
    expect(
      silenceIn([ledgerOf([waiting, offer("b", "merged", 30, { closedAt: NOW - 20 * DAY })])], 0, NOW),
    ).toBeUndefined();
  });

  test("covers a local report that is written again and again, until it is deleted", () => {
    const report = (daysAgo) => offer("bus-factor", "open", daysAgo, { kind: "issue", url: "file:///report.md" });
    const rewritten = ledgerOf([report(1)], ledgerOf([report(30)]));
    expect(silenceIn([rewritten], NOW, NOW)).toMatchObject({ since: NOW - 30 * DAY });
    expect(ledgerOf([], rewritten).heardAt).toBe(NOW);
  });

  test("takes no ticked box in a document or a quote for an answer", () => {
    const issue = (body) => offer("runbook-gen", "open", 1, { kind: "issue", body });
    const heardAfter = (body) => ledgerOf([issue(body)], ledgerOf([issue("")])).heardAt;
    expect(heardAfter("- [x] Drain it\n<!-- findings -->\n- [ ] **low**: A\n\n  - [x] quoted")).toBe(0);
    expect(heardAfter("<!-- findings -->\n- [x] **low**: A")).toBe(NOW - DAY);
  });

  test("ends when a local branch is seen to be merged, however old the branch", () => {
    const branch = (state) => offer("a", state, 30, { url: "file:///a.branch.md" });
    expect(ledgerOf([branch("merged")], ledgerOf([branch("open")])).heardAt).toBe(NOW);
  });
});

describe("estimates", () => {
  const jobs = (...tokens) => tokens.map((each) => ({ state: "ended", tokens: each, ms: each }));

  test("come from the tier until the task's own jobs say otherwise", () => {
    const task = shipped.get("dead-code");
    expect(estimate(task, jobs(10))).toEqual({ tokens: 150_000, ms: null });
    expect(estimate(task, jobs(900_000)).tokens).toBe(900_000);
    expect(estimate(task, jobs(10, 0, 20, 30, 40, 9000))).toEqual({ tokens: 40, ms: 40 });
  });

  test.each([
    [3, {}],
    [2, { tokens: 600 }],
    [1, { tokens: 400 }],
    [2, { until: 25 }],
    [1, { tokens: null }],
    [1, { expiresAt: null }],
  ])("pay for %i candidates with %j", (expected, allowance) => {
    const plenty = { tokens: 10_000, until: 100, expiresAt: 100, ...allowance };
    expect(candidatesFor({ tokens: 100, ms: 10 }, plenty, { now: 0, promised: 50, most: 3 })).toBe(expected);
  });
});

test("over 180 simulated nights it doubles choosy owners' merge rate, and spends little on an absent one", () => {
  const run = (policy, createOwner, seeds) => {
    const tallies = seeds.map((seed) => simulate({ policy, createOwner, seed }));
    for (const tally of tallies) expect(tally).toMatchObject({ duplicates: 0, overCap: 0 });
    return (key) => tallies.reduce((sum, tally) => sum + tally[key], 0);
  };
  const [ours, theirs] = [nightshift, random].map((policy) => run(policy, OWNERS.choosy, [1, 2, 3, 4, 5, 6]));
  expect(ours("merges") / ours("pulls")).toBeGreaterThan((2 * theirs("merges")) / theirs("pulls"));
  expect(ours("merges")).toBeGreaterThan(theirs("merges"));
  const [eager, absent] = [OWNERS.eager, OWNERS.absent].map((owner) => run(nightshift, owner, [1]));
  expect(absent("lateTokens")).toBeLessThan(0.02 * eager("lateTokens"));
});
