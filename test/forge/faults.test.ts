import { describe, expect, test } from "vitest";
import { describeError } from "../../src/model/errors.ts";
import type { Fault } from "../support/github/server.ts";
import { connect, marked, onGitHub } from "./support.ts";

const LOST: Fault[] = [
  { reply: 502, afterWrite: true },
  { reply: 502 },
  { reply: "drop", afterWrite: true },
  { reply: "drop" },
  { reply: "cut", afterWrite: true },
  { reply: 429, headers: { "retry-after": "0" }, afterWrite: true },
  { reply: 403, headers: { "retry-after": "0" }, message: "You have exceeded a secondary rate limit" },
];

test.each(LOST)("every write happens once despite %j", async (fault) => {
  const { site, forge, repo } = await onGitHub();
  const head = await site.owner.push(repo.name, "nightshift/docs", { "a.txt": "a" });
  const failing = <T>(write: () => Promise<T>) => {
    site.inject({ on: /^(POST|PUT|PATCH|DELETE) /, ...fault });
    return write();
  };
  const pull = await failing(() =>
    forge.ensurePullRequest(repo, { branch: "nightshift/docs", title: "P", body: marked("p"), draft: false }),
  );
  const issue = await failing(() => forge.ensureIssue(repo, { title: "I", body: marked("i") }));
  await failing(() => forge.ensureComment(repo, issue.number, marked("c")));
  await failing(() => forge.ensureLabels(repo, [{ name: "agent", color: "000000", description: "" }]));
  await failing(() => forge.changeLabels(repo, issue.number, { add: ["agent"] }));
  await failing(() => forge.updateItem(repo, issue, { state: "closed" }));
  expect(await failing(() => forge.merge(repo, pull.number, head))).toEqual({ outcome: "merged" });
  expect(await failing(() => forge.deleteBranch(repo, "nightshift/docs", head))).toBe(true);
  expect(site.requests.filter(({ faulted }) => faulted)).toHaveLength(8);
  expect(await site.owner.items(repo.name)).toMatchObject([
    { state: "merged" },
    { state: "closed", labels: ["agent"] },
  ]);
  expect(await site.owner.comments(repo.name, issue.number)).toHaveLength(1);
  expect(Object.keys(await site.owner.branches(repo.name))).toEqual(["main"]);
});

test("a write whose reply never comes is found, not sent again", async () => {
  const { site, repo } = await onGitHub();
  const forge = await connect(site, { timeoutMs: 1500 });
  site.inject({ on: /^POST/, reply: "hang", afterWrite: true });
  await forge.ensureIssue(repo, { title: "I", body: marked("i") });
  expect(await site.owner.items(repo.name)).toHaveLength(1);
});

test("nothing is sent while the list of earlier writes cannot be read", async () => {
  const { site, forge, repo } = await onGitHub();
  site.inject({ on: /^GET/, reply: "cut", times: 99 });
  await expect(forge.ensureIssue(repo, { title: "I", body: marked("i") })).rejects.toMatchObject({ reach: "passing" });
  expect(await site.owner.items(repo.name)).toEqual([]);
});

test("a refusal is not tried again, and gives the forge's reason", async () => {
  const { site, forge, repo } = await onGitHub();
  const write = forge.ensureIssue(repo, { title: "x".repeat(257), body: marked("i") });
  await expect(write).rejects.toMatchObject({ reach: "job", message: expect.stringContaining("title is too long") });
  expect(site.requests.filter(({ method }) => method === "POST")).toHaveLength(1);
});

test("a refused draft opens under a title that says it is unproven, and keeps saying so", async () => {
  const { site, forge } = await onGitHub();
  await site.addRepo("octocat/free", { private: true, allowsDrafts: false });
  await site.owner.push("octocat/free", "b", { "a.txt": "a" });
  const repo = await forge.getRepo("octocat/free");
  const item = await forge.ensurePullRequest(repo, {
    branch: "b",
    title: "x".repeat(256),
    body: marked("p"),
    draft: true,
  });
  expect(item.title).toMatch(/^\[unproven\] x{245}$/);
  await forge.updateItem(repo, item, { title: "Short" });
  expect(await site.owner.items(repo.name)).toMatchObject([{ title: "[unproven] Short", draft: false }]);
});

test("asks again while GitHub works out whether a pull request conflicts", async () => {
  const { site, forge, repo } = await onGitHub();
  await site.owner.push(repo.name, "b", { "a.txt": "a" });
  const number = await site.owner.openPullRequest(repo.name, "b", "P");
  site.state.mergeableUnknownFor = 2;
  expect((await forge.getPullRequest(repo, number)).mergeable).toBe(true);
  expect(site.requests).toHaveLength(3);
});

describe("a long rate limit", () => {
  const NOW = Date.UTC(2030, 0, 1);
  // The forge's clock is a day behind ours.
  const date = new Date(NOW - 86_400_000).toUTCString();
  const reset = String(NOW / 1000 - 86_400 + 1800);

  test.each([
    { reply: 429, headers: { "retry-after": "1800" } },
    { reply: 403, headers: { date, "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset } },
  ])("says when to come back, and nothing is asked until then: %j", async (fault) => {
    let now = NOW;
    const { site, forge, repo } = await onGitHub({ clock: () => now });
    site.inject({ on: /^POST/, ...fault });
    const limited = { reach: "passing", retryAt: NOW + 1_800_000, message: expect.stringContaining("30 min") };
    await expect(forge.ensureIssue(repo, { title: "I", body: marked("i") })).rejects.toMatchObject(limited);
    await expect(forge.listOpenOffers([repo])).rejects.toMatchObject(limited);
    expect(site.requests.map(({ method }) => method)).toEqual(["GET", "POST"]);
    now += 1_800_000;
    expect(await forge.listOffers(repo)).toEqual([]);
  });
});

test("a forge that is down gives one line with the remedy", async () => {
  const { site, forge, repo } = await onGitHub();
  await site.stop();
  const error = await forge.listOffers(repo).catch((failure) => failure);
  expect(error).toMatchObject({ code: "forge-down", reach: "passing" });
  expect(describeError(error)).toMatch(
    /^The forge at 127\.0\.0\.1:\d+ is not answering \(.*ECONNREFUSED.*\)\. .*forge\.api_url\.$/,
  );
});

test("an abort ends a request that hangs, and a wait for a rate limit", async () => {
  for (const reply of ["hang", 429] as const) {
    const stop = new AbortController();
    const { site, forge, repo } = await onGitHub({ signal: stop.signal, timeoutMs: 600_000 });
    site.inject({ reply, times: 9 });
    const listing = forge.listOffers(repo);
    await expect.poll(() => site.requests[0]?.faulted).toBe(true);
    stop.abort();
    await expect(listing).rejects.toMatchObject({ name: "AbortError" });
    expect(site.requests).toHaveLength(1);
  }
});
