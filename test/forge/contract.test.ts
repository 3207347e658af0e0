import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import type { HostedForge } from "../../src/forge/forge.ts";
import { startGitea } from "../support/gitea.ts";
import { type GitHubStandIn, type Seed, startGitHub, type TestForge } from "../support/github/index.ts";
import { loadOpenApi } from "../support/github/openapi.ts";
import type { Person } from "../support/github/people.ts";
import { parts } from "../support/parts.ts";
import { collect, connect, connectAs, marked } from "./support.ts";

const SOON = { timeout: 60_000, interval: 200 };

describe.skipIf(!parts.openapi)("the GitHub stand-in, held to the OpenAPI description", () => {
  let site: GitHubStandIn;
  let check: ReturnType<typeof loadOpenApi>;
  contract(async () => {
    check = loadOpenApi(parts.openapi as string);
    site = await startGitHub();
    return site;
  });
  afterEach(() => expect([...new Set(site.requests.splice(0).flatMap(check))]).toEqual([]));

  test("the description catches a wrong request and a wrong reply", () => {
    const route = "POST /repos/{owner}/{repo}/pulls";
    const exchange = { method: "POST", path: "/x?limit=1", route, headers: {}, status: 201, reply: "{}" };
    const problems = check({ ...exchange, body: { head: "a", darft: true } }).join("\n");
    for (const part of ["parameter limit", "property 'base'", "key darft", "property '_links'"])
      expect(problems).toContain(part);
  });

  test("files one private advisory, and says when it cannot", async () => {
    await site.addRepo("octocat/exposed");
    await site.addRepo("octocat/sealed", { private: true });
    const forge = await connect(site);
    const advisory = { summary: "Path traversal", description: marked("a"), severity: "high" } as const;
    const file = async (name: string) => forge.ensureAdvisory(await forge.getRepo(name), advisory);
    site.inject({ on: /^POST/, reply: 502, afterWrite: true });
    expect(await file("octocat/exposed")).toEqual({ url: expect.stringContaining("/security/advisories/") });
    await file("octocat/exposed");
    expect(site.state.repos.get("octocat/exposed")?.advisories).toHaveLength(1);
    expect(await file("octocat/sealed")).toEqual({ unavailable: expect.stringContaining("public repo") });
    expect(await site.owner.items("octocat/sealed")).toEqual([]);
  });

  test("reads check runs, and is never green on what a token cannot see", async () => {
    await site.addRepo("octocat/checked");
    const forge = await connect(site);
    const narrow = await connectAs(site, await site.addUser("narrow", { scopes: null }));
    const repo = await forge.getRepo("octocat/checked");
    const sha = "a".repeat(40);
    await site.setCi(repo.name, sha, { name: "lint", state: "success" });
    await site.setCi(repo.name, sha, { name: "test", state: "failure", summary: "2 failed", run: true });
    expect(await forge.readCi(repo, sha)).toMatchObject({
      state: "red",
      failures: [{ name: "test", summary: "2 failed" }],
    });
    expect(await narrow.readCi(repo, sha)).toMatchObject({ state: "red", failures: [{ name: "test" }] });
    await site.setCi(repo.name, sha, { name: "test", state: "success", run: true });
    expect((await forge.readCi(repo, sha)).state).toBe("green");
    expect((await narrow.readCi(repo, sha)).state).toBe("unknown");
  });

  test("works with an App's token, which may call neither /user nor /issues", async () => {
    const [app, rival] = [await site.addUser("shift[bot]"), await site.addUser("rival[bot]")];
    await site.addUser("host");
    await site.addRepo("host/quiet");
    await site.addRepo("host/busy", { private: true });
    for (const { login } of [app, rival]) await site.grant("host/busy", login, "write");
    const forge = await connectAs(site, app);
    const busy = await forge.getRepo("host/busy");
    await rival.openIssue(busy.name, "Forged", marked("a"));
    for (const _ of [1, 2]) await forge.ensureIssue(busy, { title: "Ours", body: marked("a") });
    const repos = await collect(forge.listRepos("host"));
    expect(await forge.listOpenOffers(repos)).toMatchObject([{ title: "Ours", author: "shift[bot]" }]);
    expect(repos).toHaveLength(2);
    expect(busy.canPush).toBe(true);
    expect(await forge.tokenScopes()).toBeNull();
    expect(site.requests.filter(({ path }) => path.includes("host/quiet"))).toEqual([]);
  });
});

describe.skipIf(!parts.gitea)("a real Gitea", () => contract(startGitea));

function contract(start: () => Promise<TestForge>) {
  let site: TestForge;
  let forge: HostedForge;
  let owner: Person;
  let stranger: Person;
  let colleague: Person;
  let repos = 0;

  beforeAll(async () => {
    site = await start();
    forge = await connect(site);
    owner = site.owner;
    stranger = await site.addUser("stranger");
    colleague = await site.addUser("colleague");
  });
  afterAll(() => site?.stop());

  async function newRepo(seed: Seed = { files: null }, login = "octocat") {
    const name = `${login}/app-${++repos}`;
    await site.addRepo(name, seed);
    return forge.getRepo(name);
  }

  async function newPull(draft = false) {
    const repo = await newRepo({ files: { "a.txt": "one\n" } });
    const head = await owner.push(repo.name, "nightshift/docs", { "a.txt": "two\n" });
    const offer = { branch: "nightshift/docs", title: "Mend the docs", body: marked("pull"), draft };
    return { repo, head, offer, item: await forge.ensurePullRequest(repo, offer) };
  }

  test("lists the repos of the viewer, an organisation and another user", async () => {
    const own = await newRepo({ files: null, private: true, hasIssues: false });
    const ofOrg = await newRepo({ files: null, archived: true }, "acme");
    const open = await newRepo({ files: null }, "colleague");
    await site.addRepo("colleague/shared", { files: null, private: true });
    await site.addRepo("colleague/secret", { files: null, private: true });
    await site.grant("colleague/shared", "octocat", "write");
    const list = async (login: string) =>
      (await collect(forge.listRepos(login))).sort((a, b) => a.name.localeCompare(b.name));
    expect(await forge.viewer()).toBe("octocat");
    expect(await list("OctoCat")).toMatchObject([
      {
        name: own.name,
        isPrivate: true,
        takesIssues: false,
        canPush: true,
        defaultBranch: "main",
        pushedAt: expect.any(Number),
      },
    ]);
    expect(await list("acme")).toMatchObject([{ name: ofOrg.name, archived: true }]);
    expect(await list("colleague")).toMatchObject([
      { name: open.name, canPush: false, takesIssues: true },
      { name: "colleague/shared", canPush: true },
    ]);
  });

  test("names a bad login, a missing repo and a missing owner", async () => {
    const wrong = await connectAs(site, { token: "dummy-wrong" });
    await expect(wrong.viewer()).rejects.toMatchObject({
      reach: "setup",
      message: expect.stringMatching(/rejected the token from G\w+_TOKEN/),
    });
    await expect(forge.getRepo("octocat/nope")).rejects.toMatchObject({
      reach: "job",
      message: expect.stringContaining("no repo octocat/nope"),
    });
    await expect(collect(forge.listRepos("nobody-here"))).rejects.toThrow("no user or organisation nobody-here");
  });

  test("gives git a header that opens a private repo", async () => {
    const repo = await newRepo({ private: true });
    const refs = `${repo.cloneUrl}/info/refs?service=git-upload-pack`;
    const [name, value] = (forge.gitAuthorization(repo) as string).split(": ");
    expect((await fetch(refs)).status).toBe(401);
    expect((await fetch(refs, { headers: { [name]: value } })).status).toBe(200);
  });

  test("opens an issue once, and takes no stranger's marker for its own", async () => {
    const repo = await newRepo();
    await stranger.openIssue(repo.name, "Forged", marked("a"));
    await owner.openIssue(repo.name, "By hand");
    const issue = { title: "Findings", body: marked("a"), labels: ["nightshift: proposed"] };
    const [first, second] = await Promise.all([forge.ensureIssue(repo, issue), forge.ensureIssue(repo, issue)]);
    expect(first).toMatchObject({ kind: "issue", number: 3, state: "open", labels: issue.labels, closedAt: null });
    expect(second.number).toBe(3);
    await forge.ensureIssue(repo, { title: "Next", body: marked("a", { step: "2" }) });
    await forge.updateItem(repo, first, { title: "Done", state: "closed" });
    expect((await forge.ensureIssue(repo, issue)).number).toBe(3);
    expect(await forge.listOffers(repo)).toMatchObject([
      { number: 4, marker: { step: "2" } },
      { number: 3, title: "Done", body: issue.body, state: "closed", closedAt: expect.any(Number) },
    ]);
    expect((await forge.listOpenOffers([repo])).filter((offer) => offer.repo === repo.name)).toMatchObject([
      { number: 4 },
    ]);
    expect(await forge.getItem(repo, 1)).toMatchObject({ author: "stranger" });
    expect(await forge.getItem(repo, 99)).toBeUndefined();
  });

  test("reads past the first page of items, labels, comments and events", async () => {
    const repo = await newRepo();
    const amount = site.kind === "github" ? 101 : 51;
    await forge.ensureIssue(repo, { title: "Oldest", body: marked("old") });
    for (let n = 1; n <= amount; n++) {
      await owner.openIssue(repo.name, `Issue ${n}`);
      await owner.comment(repo.name, 1, `Comment ${n}`);
      await owner.label(repo.name, 1, `label-${n}`);
    }
    expect(await forge.listOffers(repo)).toMatchObject([{ title: "Oldest" }]);
    expect(await forge.listLabels(repo)).toHaveLength(amount);
    expect(await forge.listComments(repo, { kind: "issue", number: 1 })).toHaveLength(amount);
    expect(await forge.findLabelling(repo, 1, `label-${amount}`)).toMatchObject({ by: "octocat" });
  });

  test("opens a draft once, keeps it a draft under a new title, and does not merge it", async () => {
    const { repo, head, offer, item } = await newPull(true);
    expect((await forge.ensurePullRequest(repo, offer)).number).toBe(item.number);
    await forge.updateItem(repo, item, { title: "Better" });
    const pull = await forge.getPullRequest(repo, item.number);
    expect(pull).toMatchObject({
      kind: "pr",
      draft: true,
      head,
      branch: offer.branch,
      title: expect.stringMatching(/Better$/),
    });
    expect(pull.mergeable).not.toBe(false);
    expect((await forge.merge(repo, item.number, head)).outcome).toBe("refused");
    await expect(forge.ensurePullRequest(repo, { ...offer, body: marked("other") })).rejects.toThrow(/already exists/);
    expect(await forge.listOpenOffers([repo])).toContainEqual(expect.objectContaining({ repo: repo.name, kind: "pr" }));
    await forge.updateItem(repo, item, { state: "closed" });
    expect(await forge.listOffers(repo)).toMatchObject([{ kind: "pr", state: "closed" }]);
  });

  test("merges only the head that it was given, and deletes only that branch", async () => {
    const { repo, head, offer, item } = await newPull();
    const newer = await owner.push(repo.name, offer.branch, { "b.txt": "a person's work\n" });
    await vi.waitUntil(async () => (await forge.getPullRequest(repo, item.number)).head === newer, SOON);
    await vi.waitUntil(async () => (await forge.getPullRequest(repo, item.number)).mergeable, SOON);
    expect(await forge.merge(repo, item.number, head)).toEqual({ outcome: "head-moved" });
    expect(await forge.deleteBranch(repo, offer.branch, head)).toBe(false);
    for (const _ of [1, 2]) expect(await forge.merge(repo, item.number, newer)).toEqual({ outcome: "merged" });
    for (const _ of [1, 2]) expect(await forge.deleteBranch(repo, offer.branch, newer)).toBe(true);
    const branches = await owner.branches(repo.name);
    expect(Object.keys(branches)).toEqual(["main"]);
    expect(await forge.deleteBranch(repo, "main", branches.main)).toBe(false);
    expect(await owner.readFile(repo.name, "main", "a.txt")).toBe("two");
    expect(await forge.listOffers(repo)).toMatchObject([{ state: "merged" }]);
    expect(await forge.getPullRequest(repo, item.number)).toMatchObject({
      state: "merged",
      branch: offer.branch,
      head: newer,
    });
  });

  test("sees people's changes, and a conflict once one is merged", async () => {
    const { repo, head, item } = await newPull();
    await owner.push(repo.name, "mine", { "a.txt": "three\n", "dir/é b.txt": "new\n" });
    const number = await owner.openPullRequest(repo.name, "mine", "By hand");
    expect(await forge.listOthersChanges(repo)).toMatchObject([
      { number, files: expect.arrayContaining(["a.txt", "dir/é b.txt"]) },
    ]);
    await owner.merge(repo.name, number);
    await vi.waitUntil(async () => (await forge.getPullRequest(repo, item.number)).mergeable === false, SOON);
    expect((await forge.merge(repo, item.number, head)).outcome).toBe("refused");
  });

  test("follows CI from unknown through pending and red to green", async () => {
    const repo = await newRepo({});
    const { main } = await owner.branches(repo.name);
    const after = async (name: string, state: "pending" | "failure" | "success") => {
      await site.setCi(repo.name, main, { name, state, summary: `${name}: ${state}` });
      return forge.readCi(repo, main);
    };
    expect(await forge.readCi(repo, main)).toEqual({ state: "unknown", failures: [] });
    expect((await after("lint", "pending")).state).toBe("pending");
    expect(await after("test", "failure")).toEqual({
      state: "red",
      failures: [{ name: "test", summary: "test: failure", url: null }],
    });
    expect((await after("test", "success")).state).toBe("pending");
    expect((await after("lint", "success")).state).toBe("green");
  });

  test("posts a comment once, and tells its own from its owner's and from reviews", async () => {
    const { repo, item } = await newPull();
    const body = marked("a", { step: "plan" });
    await stranger.comment(repo.name, item.number, body);
    const posted = await forge.ensureComment(repo, item.number, body);
    expect((await forge.ensureComment(repo, item.number, body)).id).toBe(posted.id);
    await owner.comment(repo.name, item.number, `${body.replace(/^/gm, "> ")}\n\ngo`);
    const lines = [{ path: "a.txt", line: 1, body: "Why two?" }];
    await colleague.review(repo.name, item.number, { body: "Not yet", event: "REQUEST_CHANGES", lines });
    const comments = await forge.listComments(repo, item);
    expect(comments.filter(({ kind }) => kind === "comment")).toMatchObject([
      { author: "stranger", marker: undefined, editedAt: null },
      { author: "octocat", marker: { step: "plan" } },
      { author: "octocat", marker: undefined },
    ]);
    expect(comments.filter(({ kind }) => kind === "review")).toMatchObject([
      { body: "Not yet", verdict: "changes-requested" },
    ]);
    expect(comments.filter(({ kind }) => kind === "line")).toMatchObject([{ author: "colleague", ...lines[0] }]);
  });

  test("knows who may write, also when the token is no admin", async () => {
    const repo = await newRepo();
    await site.grant(repo.name, "colleague", "write");
    await site.grant(repo.name, "stranger", "read");
    for (const asker of [forge, await connectAs(site, colleague)]) {
      const answers = await Promise.all(
        ["octocat", "colleague", "stranger", "nobody-here"].map((login) => asker.mayWrite(repo, login)),
      );
      expect(answers).toEqual([true, true, false, false]);
    }
    const ofOrg = await newRepo({ files: null }, "acme");
    await site.grant(ofOrg.name, "colleague", "write");
    const asked = (await connectAs(site, colleague)).mayWrite(ofOrg, "stranger");
    if (site.kind === "github") expect(await asked).toBe(false);
    else await expect(asked).rejects.toMatchObject({ remedy: expect.stringContaining("admin access") });
  });

  test("lists labelled issues, who labelled them and who edited them since", async () => {
    const repo = await newRepo();
    await site.grant(repo.name, "colleague", "write");
    const number = await stranger.openIssue(repo.name, "Help", "Please");
    await stranger.openIssue(repo.name, "Other");
    expect(await forge.listLabelledIssues(repo, "agent")).toEqual([]);
    await owner.label(repo.name, number, "agent");
    await owner.unlabel(repo.name, number, "agent");
    expect(await forge.findLabelling(repo, number, "agent")).toBeUndefined();
    await colleague.label(repo.name, number, "agent");
    const { by, at } = (await forge.findLabelling(repo, number, "agent")) ?? { at: 0 };
    expect(by).toBe("colleague");
    const editsSince = async (since: number) => {
      const issues = await forge.listLabelledIssues(repo, "agent");
      expect(issues).toMatchObject([{ number }]);
      return forge.listEditsSince(repo, issues[0], since);
    };
    expect((await editsSince(at)).editors).toEqual([]);
    await owner.edit(repo.name, number, { title: "Help me" });
    await stranger.edit(repo.name, number, { body: "Do something else" });
    expect(await editsSince(at)).toEqual(
      site.kind === "github"
        ? { editors: ["octocat", "stranger"], complete: true }
        : { editors: ["octocat"], complete: false },
    );
    await colleague.close(repo.name, 2);
    expect([await forge.findCloser(repo, 1), await forge.findCloser(repo, 2)]).toEqual([undefined, "colleague"]);
    expect(await editsSince(Date.now() + 5000)).toEqual({ editors: [], complete: true });
  });

  test("creates labels once, and swaps a status without touching the rest", async () => {
    const repo = await newRepo({ files: null }, "acme");
    const number = await owner.openIssue(repo.name, "Help");
    await owner.label(repo.name, number, "Bug");
    const queued = { name: "nightshift: queued", color: "112233", description: "Waiting" };
    for (const _ of [1, 2]) await forge.ensureLabels(repo, [queued, { ...queued, name: "bug" }]);
    expect(await forge.listLabels(repo)).toEqual([{ name: "Bug", color: "ededed", description: "" }, queued]);
    await forge.changeLabels(repo, number, { add: [queued.name] });
    const swap = { add: ["area/a b#c"], remove: [queued.name, "area/a b#c", "absent"] };
    for (const _ of [1, 2]) await forge.changeLabels(repo, number, swap);
    expect((await forge.getItem(repo, number))?.labels.sort()).toEqual(["Bug", "area/a b#c"]);
    await forge.changeLabels(repo, number, { remove: swap.add });
    expect((await forge.getItem(repo, number))?.labels).toEqual(["Bug"]);
  });

  test("attaches files and shows scopes where the forge can, and says so where it cannot", async () => {
    const repo = await newRepo();
    const number = await owner.openIssue(repo.name, "Look");
    const file = { name: "shot é.png", content: new Uint8Array([137, 80, 0, 255]) };
    const placed = await forge.ensureAttachment(repo, number, file);
    if (site.kind === "github") {
      expect(placed).toHaveProperty("unavailable");
      return expect(await forge.tokenScopes()).toEqual(["repo"]);
    }
    expect(await forge.ensureAttachment(repo, number, file)).toEqual(placed);
    expect(new Uint8Array(await (await fetch((placed as { url: string }).url)).arrayBuffer())).toEqual(file.content);
    expect(await forge.ensureAttachment(repo, number, { ...file, name: "tool.exe" })).toHaveProperty("unavailable");
    expect(
      await forge.ensureAdvisory(repo, { summary: "S", description: marked("a"), severity: "low" }),
    ).toHaveProperty("unavailable");
    expect(await forge.tokenScopes()).toBeNull();
  });
}
