import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSince } from "../../src/cli/morning/since.ts";
import { DAY, HOUR } from "../../src/model/time.ts";
import { openMemory } from "../../src/quota/memory.ts";
import { briefAsMarkdown, briefAsText } from "../../src/report/brief/formats.ts";
import { gatherBrief } from "../../src/report/brief/gather.ts";
import { LEDGER_PREFIX } from "../../src/report/fates.ts";
import { LAST_TICK_KEY } from "../../src/report/last-tick.ts";
import { OUTCOMES } from "../../src/report/outcomes.ts";
import { weekCharts } from "../../src/report/page/week.ts";
import { addJob, HOSTILE, inZone, morningRig, titled } from "./support.ts";

const briefOf = ({ store, now }) => gatherBrief(store, { since: now - DAY, until: now });

test("tells the verdict, what needs the owner, what was made, what failed and the quota", () => {
  const rig = morningRig();
  const { store } = rig;
  addJob(store, "j0", { outcome: "pr", tokens: 900_000 });
  addJob(store, "j1", { outcome: "waiting", task: "plan", reason: "Approve the plan." });
  rig.now += 2 * DAY;
  addJob(store, "j2", { outcome: "pr", url: "https://forge.test/pull/2", steps: titled("Mend it"), tokens: 12_000 });
  addJob(store, "j3", { outcome: "review-failed", reason: "It\nguesses.", tokens: 3000 });
  addJob(store, "j4", { outcome: "no-changes" });
  const found = { "confirm#1": { confirmed: [{ title: "leaky", sensitive: true }] } };
  addJob(store, "j5", { outcome: "issue", url: "https://forge.test/issues/3", reason: "leaky", steps: found });
  store.state.set(LAST_TICK_KEY, { at: rig.now, reason: "", failures: ["The login has expired."] });
  const trace = (number, state, createdAt) => ({
    kind: "pr",
    url: `https://forge.test/pull/${number}`,
    state,
    createdAt,
  });
  const traces = [trace(0, "open", 0), trace(1, "merged", 0), trace(2, "open", rig.now)];
  store.state.set(`${LEDGER_PREFIX}octocat/app`, { repo: { name: "octocat/app" }, traces });
  const windows = [{ minutes: 10_080, usedPercent: 61, resetsAt: rig.now + 5 * HOUR }];
  openMemory(store.state, "zai").latest.set({ reading: { at: rig.now, windows } });
  expect(briefAsText(briefOf(rig)).split("\n")).toEqual([
    "Nightshift made 1 pull request and 1 issue in the last 24 hours. 1 job failed and 2 things need you.",
    "Needs you: The login has expired.",
    "Needs you: plan on octocat/app: Approve the plan. (nightshift show j1)",
    "Private: 1 sensitive result, not shown here (nightshift show j5)",
    "Made: octocat/app: tidy (issue) https://forge.test/issues/3",
    "Made: octocat/app: Mend it (pull request) https://forge.test/pull/2",
    "Failed: tidy on octocat/app: failed review. It guesses. (nightshift show j3)",
    "Still open: 1 earlier pull request or issue (nightshift status) https://forge.test/pull/0",
    "Quota: 15k tokens of zai, whose weekly window is 61% used and resets in 5 h",
  ]);
  expect(JSON.stringify(briefOf(rig))).not.toContain("leaky");
});

test("says why nothing ran, and notices a schedule that has stopped", () => {
  const rig = morningRig();
  expect(briefAsText(briefOf(rig))).toContain("never been started");
  rig.store.state.set(LAST_TICK_KEY, { at: rig.now, reason: "No quota will expire.", failures: [] });
  expect(briefAsText(briefOf(rig))).toContain("Why: No quota will expire.");
  rig.now += 2 * DAY;
  expect(briefAsText(briefOf(rig))).toMatch(/Needs you: Nightshift has not run since 2027-01-0\d/);
});

test("is at most ten lines of plain text, whatever happened", () => {
  const rig = morningRig();
  const words = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom(HOSTILE, "a\nb\r\u2028\x85".repeat(99)));
  const outcome = fc.constantFrom(...Object.keys(OUTCOMES).filter((name) => name !== "running"));
  let next = 0;
  fc.assert(
    fc.property(fc.array(fc.record({ outcome, reason: words, task: words, url: words, branch: words })), (jobs) => {
      rig.now += 10 * HOUR;
      for (const job of jobs) addJob(rig.store, `j${next++}`, { ...job, steps: titled(job.reason) });
      const lines = briefAsText(briefOf(rig)).split("\n");
      expect(lines.length).toBeLessThanOrEqual(10);
      expect(lines.join("")).not.toMatch(/[\p{Cc}\u2028]/u);
      expect(lines.at(-1)).toMatch(/^Quota: /);
      expect(briefAsMarkdown(briefOf(rig))).not.toMatch(/<img|<script|\]\(http/);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("counts the jobs that it does not list", () => {
  const rig = morningRig();
  for (let number = 0; number < 45; number++) addJob(rig.store, `j${number}`, { outcome: "pr" });
  addJob(rig.store, "bad", { outcome: "error" });
  expect(briefAsText(briefOf(rig))).toMatch(/made 45 pull requests[\s\S]*\nMade \(7 of 45\): .*\nFailed: /);
  expect(briefAsMarkdown(briefOf(rig))).toContain("- and 15 more");
});

test("reads --since as people type it, in their own zone", () => {
  inZone("Europe/Berlin");
  const now = Date.parse("2027-03-29T10:00:00Z");
  const read = (typed) => new Date(parseSince(typed, now)).toISOString().slice(5, 16);
  expect(
    ["12h", "1h30m", "2 days ago", "Yesterday", "today", "2027-03-01", "2027-03-28 22:00", "2027-03-28T22:00:00Z"].map(
      read,
    ),
  ).toEqual([
    "03-28T22:00",
    "03-29T08:30",
    "03-27T10:00",
    "03-27T23:00",
    "03-28T22:00",
    "02-28T23:00",
    "03-28T20:00",
    "03-28T22:00",
  ]);
  for (const typed of ["", "12", "-5h", "3 parsecs", "2027-02-31", "2027-13-01", "2028-01-01", "9999999y"])
    expect(() => read(typed), typed).toThrow("--since");
});

test("shares the week's quota out between the owner, the bot and what expired", () => {
  inZone("UTC");
  const { store, now } = morningRig();
  const reset = now - DAY;
  const read = (at, usedPercent, resetsAt) =>
    store.readings.add("zai", {
      at,
      windows: [
        { minutes: 300, usedPercent: 99, resetsAt: null },
        { minutes: 10_080, usedPercent, resetsAt },
      ],
    });
  read(now - 3 * DAY, 10, reset);
  read(now - 2 * DAY, 40, reset);
  store.spend.add({ provider: "zai", job: "j1", tokens: 5, at: reset - 2 * HOUR });
  read(reset - HOUR, 85, reset);
  read(reset + 1000, 85, reset);
  read(reset + HOUR, 2, reset + 7 * DAY);
  read(now, 9, reset + 7 * DAY);
  addJob(store, "j1", { outcome: "pr" });
  const [quota, outcomes] = weekCharts(store, now);
  expect(quota.labels.slice(4)).toEqual(["Sat", "Sun", "Mon"]);
  expect(quota.series.map(({ name, values }) => [name, ...values.slice(4)])).toEqual([
    ["You", 30, 2, 7],
    ["Nightshift", 0, 45, 0],
    ["Expired unused", 0, 15, 0],
  ]);
  expect(outcomes.series).toMatchObject([{ name: "Made", values: [0, 0, 0, 0, 0, 0, 1] }]);
});
