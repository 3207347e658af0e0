import fc from "fast-check";
import { expect, test } from "vitest";
import { createReplyCache } from "../../src/forge/cache.ts";
import { explainReply } from "../../src/forge/failures.ts";
import { github } from "../../src/forge/github.ts";
import { createQueue, mapFewAtOnce } from "../../src/forge/pace.ts";
import { collect, connect, marked, onGitHub } from "./support.ts";

test("the newest repos of a thousand, and all open offers, cost two requests", async () => {
  const { site, forge } = await onGitHub();
  site.addRepos("octocat", 1000);
  const repos = [];
  for await (const repo of forge.listRepos("octocat")) if (repos.push(repo) === 100) break;
  await forge.listOpenOffers(repos);
  expect(site.requests).toHaveLength(2);
  expect(site.requests[0].headers["x-github-api-version"]).toBe("2022-11-28");
  expect(repos.at(-1)?.name).toBe("octocat/repo-98");
  expect(await collect(forge.listRepos("octocat"))).toHaveLength(1001);
});

test("another user's shared private repos take their place by push time", async () => {
  const { site, forge } = await onGitHub();
  await site.addUser("ada");
  for (const pushedAt of [1, 2, 3, 4, 5]) {
    await site.addRepo(`ada/r${pushedAt}`, { pushedAt: pushedAt * 1000, private: pushedAt % 2 === 1 });
    await site.grant(`ada/r${pushedAt}`, "octocat", "write");
  }
  expect((await collect(forge.listRepos("ada"))).map(({ name }) => name.slice(-1)).join("")).toBe("54321");
});

test("an idle poll is a 304, also in the next process, and a change shows at once", async () => {
  const replyStore = new Map();
  const memory = { replies: replyStore, limitedUntil: () => 0, noteLimit() {} };
  const { site, forge, repo } = await onGitHub({ memory });
  await site.owner.label(repo.name, await site.owner.openIssue(repo.name, "Help"), "agent");
  const first = await forge.listLabelledIssues(repo, "agent");
  expect(await forge.listLabelledIssues(repo, "agent")).toEqual(first);
  expect(await (await connect(site, { memory })).listLabelledIssues(repo, "agent")).toEqual(first);
  for (const key of replyStore.keys()) replyStore.set(key, "{damaged");
  expect(await (await connect(site, { memory })).listLabelledIssues(repo, "agent")).toEqual(first);
  await site.owner.close(repo.name, 1);
  expect(await forge.listLabelledIssues(repo, "agent")).toEqual([]);
  expect(site.requests.map(({ status }) => status)).toEqual([200, 304, 304, 200, 200]);
});

test("a comment that starts a new page is seen although the full page is unchanged", async () => {
  const { site, forge, repo } = await onGitHub();
  const issue = await forge.ensureIssue(repo, { title: "Long", body: marked("a") });
  for (let n = 0; n < 100; n++) await site.owner.comment(repo.name, issue.number, "more");
  expect(await forge.listComments(repo, issue)).toHaveLength(100);
  await site.owner.comment(repo.name, issue.number, "go");
  expect((await forge.listComments(repo, issue)).at(-1)?.body).toBe("go");
});

test("an edited comment says when", async () => {
  let now = 1_000_000;
  const { site, forge, repo } = await onGitHub({ clock: () => now });
  const number = await site.owner.openIssue(repo.name, "Help");
  const id = await site.owner.comment(repo.name, number, "no");
  now += 5000;
  await site.owner.editComment(repo.name, id, "go");
  expect(await forge.listComments(repo, { kind: "issue", number })).toMatchObject([
    { body: "go", createdAt: 1_000_000, editedAt: now },
  ]);
});

test("the cache drops the reply that was used longest ago", () => {
  const cache = createReplyCache(undefined, 10);
  cache.set("a", "1111");
  cache.set("b", "2222");
  cache.get("a");
  cache.set("c", "3333");
  expect(["a", "b", "c"].map((key) => cache.get(key))).toEqual(["1111", undefined, "3333"]);
});

test("writes are spaced on GitHub's own hosts only", () => {
  const hosts = [
    "https://api.github.com",
    "https://api.acme.ghe.com",
    "https://git.example/api/v3",
    "http://127.0.0.1:1",
  ];
  expect(hosts.map((url) => github.writeGapMs(new URL(url)))).toEqual([1000, 1000, 0, 0]);
});

test("queued calls run in turn, and a failure does not hold up the next", async () => {
  const queue = createQueue(5);
  const log: string[] = [];
  const call = (name: string) =>
    queue(async () => {
      log.push(`start ${name}`);
      await new Promise(setImmediate);
      log.push(`end ${name}`);
      throw new Error(name);
    });
  await Promise.allSettled([call("a"), call("b")]);
  expect(log).toEqual(["start a", "end a", "start b", "end b"]);
});

test("parallel reads are few at once, keep their order and stop at a failure", async () => {
  const inputs = [...Array(50).keys()];
  let started = 0;
  expect(await mapFewAtOnce(inputs, async (n) => n * 2)).toEqual(inputs.map((n) => n * 2));
  await expect(mapFewAtOnce(inputs, () => Promise.reject(new Error(`no ${++started}`)))).rejects.toThrow("no 1");
  expect(started).toBe(8);
});

test("any failed reply becomes one short line, and a wait of at most a day", () => {
  const value = fc.oneof(fc.string(), fc.integer().map(String), fc.constantFrom("0", "9".repeat(400)));
  const names = fc.constantFrom("date", "retry-after", "x-ratelimit-remaining", "x-ratelimit-reset");
  const data = fc.oneof(
    fc.jsonValue(),
    fc.record({ message: fc.string({ unit: "binary" }), errors: fc.array(fc.jsonValue()) }),
  );
  const reply = fc.record({
    status: fc.constantFrom(401, 403, 404, 422, 429, 502),
    headers: fc.dictionary(names, value),
    data,
  });
  fc.assert(
    fc.property(reply, (each) => {
      const { message, retryAt = 0 } = explainReply(each, { host: "h", asked: "GET /", tokenSource: "T", now: 0 });
      expect(message).toMatch(/^\P{Cc}{1,400}$/u);
      expect(retryAt >= 0 && retryAt <= 86_400_000).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});
