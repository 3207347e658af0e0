import { expect, test } from "vitest";
import { findHome } from "../../src/config/home.ts";
import { DAY, HOUR } from "../../src/model/time.ts";
import { LEDGER_PREFIX } from "../../src/report/fates.ts";
import { gatherStats } from "../../src/report/stats.ts";
import { gatherStatus } from "../../src/report/status.ts";
import { openStore } from "../../src/store/store.ts";
import { tempDir } from "../support/temp.ts";

const NOW = 100 * DAY;

function history() {
  const store = openStore(findHome({ NIGHTSHIFT_HOME: tempDir() }), () => NOW);
  const jobs = [
    ["lint", "pr", "merged"],
    ["lint", "pr", "closed"],
    ["lint", "review-failed"],
    ["docs", "pr", "open"],
    ["docs", "pr"],
    ["docs", "issue", "closed"],
  ];
  const traces = jobs.flatMap(([task, outcome, state], index) => {
    const [id, url] = [`j${index}`, `https://forge.invalid/${index}`];
    store.journal.append(id, { type: "job-started", spec: { source: "catalogue", repo: { name: "a/b" }, task } });
    store.journal.append(id, { type: "spent", provider: "zai", tokens: 1000, estimated: false });
    store.journal.append(id, { type: "job-ended", outcome, url });
    return state ? { task, kind: outcome, url, state, title: task, createdAt: index } : [];
  });
  store.state.set(`${LEDGER_PREFIX}a/b`, { repo: { name: "a/b" }, readAt: NOW, traces });
  return store;
}

test("the merge rate counts decided pull requests, and their cost counts the failed jobs too", () => {
  const { byTask, byRepo } = gatherStats(history(), 0);
  expect(byTask).toMatchObject([
    { task: "docs", offered: 2, merged: 0, closed: 0, mergeRate: null, tokensPerMerge: null },
    { task: "lint", jobs: 3, offered: 2, merged: 1, closed: 1, mergeRate: 0.5, tokensPerMerge: 3000 },
  ]);
  expect(byRepo).toMatchObject([{ repo: "a/b", jobs: 6, tokensPerMerge: 6000 }]);
});

test("rescued quota leaves out the owner's own use", () => {
  const store = history();
  for (const [hour, usedPercent] of [10, 30, 55].entries()) {
    const windows = [{ minutes: 10_080, usedPercent, resetsAt: NOW + DAY }];
    store.readings.add("zai", { at: NOW + hour * HOUR, windows, paidOverage: null });
  }
  store.spend.add({ provider: "zai", job: "j0", tokens: 500, at: NOW + 1.5 * HOUR });
  expect(gatherStats(store, 0).quota).toEqual([
    { provider: "zai", tokens: 500, window: { name: "weekly", rescuedPercent: 25, expiredPercent: 0 } },
  ]);
});

test("status lists what was last seen open, and what no shift has looked up yet", () => {
  const { open } = gatherStatus(history(), { now: NOW });
  expect(open.map(({ url }) => url.at(-1))).toEqual(["3", "4"]);
});
