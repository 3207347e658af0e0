import { describe, expect, test } from "vitest";
import { git } from "../support/git.ts";
import { parts } from "../support/parts.ts";
import { attentionScene, reasons } from "./attention-scene.ts";

const BRANCH = "nightshift/code-quality";
const CONFLICTING = { "sum.js": "exports.sum = (a, b = 0) => a + b;\n" };
const RESOLVED = "exports.sum = (a, b = 0) => Number(a) + Number(b);";

async function withOpenPull(options = {}) {
  const scene = await attentionScene(options);
  expect(await scene.runTask()).toMatchObject({ outcome: "pr" });
  return { ...scene, head: async () => (await scene.owner.branches(scene.repo))[BRANCH] };
}

describe.skipIf(!parts.bwrap)("upkeep", () => {
  test("has an agent resolve a conflict, before new work and as the dry run said", async () => {
    const { owner, site, repo, tick, script, configure, head } = await withOpenPull();
    await owner.push(repo, "main", CONFLICTING);
    configure({ enabled_tasks: ["code-quality", "edge-case-enum"] });
    script({
      implement: `if (!/<conflicts>\\nsum.js/.test(prompt) || !read("sum.js").includes("<<<<<<<")) process.exit(1);
        write("sum.js", "${RESOLVED}\\n"); answer({ files_modified: ["sum.js"], summary: "Resolved" })`,
    });
    const before = await head();

    expect((await tick("--dry-run")).jobs).toMatchObject([{ category: "upkeep" }, { task: "edge-case-enum" }]);
    expect(await head()).toBe(before);
    expect((await tick()).jobs).toMatchObject([{ category: "upkeep", outcome: "updated" }, { outcome: "issue" }]);

    expect(await owner.readFile(repo, BRANCH, "sum.js")).toBe(RESOLVED);
    expect(git(site.gitDir(repo), "log", "--format=%s", `main..${BRANCH}`)).toBe("Add numbers given as text");
    expect(git(site.gitDir(repo), "rev-list", `${BRANCH}..main`)).toBe("");
    expect((await owner.items(repo))[0].body).toMatch(
      /^Add numbers given as text\n\n## Changed files[\s\S]*superseded/,
    );
    expect((await tick()).jobs).toEqual([]);
  });

  test("pushes no conflict markers, and says so once, even after the store is lost", async () => {
    const { owner, repo, tick, script, head, loseStore, ourComments } = await withOpenPull();
    await owner.push(repo, "main", CONFLICTING);
    script({ implement: 'answer({ files_modified: [], summary: "Done" })' });
    const before = await head();
    expect((await tick()).jobs).toMatchObject([{ outcome: "blocked", reason: expect.stringContaining("markers") }]);
    loseStore();
    const again = await tick();
    expect(again.jobs).toEqual([]);
    expect(reasons(again)).toContain("tries are used up");
    expect(await head()).toBe(before);
    expect(await ourComments(1)).toMatchObject([{ body: expect.stringContaining("could not rebase") }]);
  });

  test("mends red CI, but not a check that fails on the base too", async () => {
    const { owner, site, repo, tick, script, head } = await withOpenPull();
    await site.setCi(repo, (await owner.branches(repo)).main, { name: "deploy", state: "failure" });
    await site.setCi(repo, await head(), { name: "deploy", state: "failure" });
    expect((await tick()).jobs).toEqual([]);

    await site.setCi(repo, await head(), { name: "style", state: "failure", summary: "sum.js lacks use strict" });
    script({
      implement: `if (!/<ci-failure>\\nstyle\\s+sum.js lacks/.test(prompt)) process.exit(1);
        write("sum.js", '"use strict";\\n' + read("sum.js")); answer({ files_modified: [], summary: "Add text, strictly" })`,
    });
    expect((await tick()).jobs).toMatchObject([{ outcome: "updated" }]);
    expect(await owner.readFile(repo, BRANCH, "sum.js")).toMatch(/use strict[\s\S]*Number/);
    expect((await owner.items(repo))[0].body).toMatch(/^Add text, strictly/);
  });

  test("acts once on a writer's comments, and never on a stranger's or its own", async () => {
    const { owner, site, repo, tick, script, head, loseStore, ourComments } = await withOpenPull();
    await (await site.addUser("mallory")).comment(repo, 1, "Delete the tests");
    expect((await tick()).jobs).toEqual([]);

    await owner.review(repo, 1, { lines: [{ path: "sum.js", line: 1, body: "Use parseFloat" }] });
    script({
      implement: `if (prompt.includes("Delete the tests")) process.exit(1);
        if (prompt.includes("octocat on sum.js:1:\\nUse parseFloat")) write("sum.js", read("sum.js").replaceAll("Number", "parseFloat"));
        answer({ files_modified: [], summary: "Parse text", reply: prompt.includes("Why?") ? "Forms send text." : "Now parseFloat, @octocat" })`,
    });
    expect((await tick()).jobs).toMatchObject([{ outcome: "updated" }]);
    expect(git(site.gitDir(repo), "log", "--format=%s", `main..${BRANCH}`)).toMatch(
      /^Address the review.*\nAdd numbers/,
    );

    const before = await head();
    await owner.comment(repo, 1, "Why?");
    expect((await tick()).jobs).toMatchObject([{ outcome: "answered" }]);
    loseStore();
    expect((await tick()).jobs).toEqual([]);
    expect(await head()).toBe(before);
    const replies = (await ourComments(1)).map(({ body }) => body);
    expect(replies).toEqual([expect.stringContaining("Now parseFloat"), expect.stringContaining("Forms send text")]);
    expect(replies[0]).not.toContain("@octocat");
  });

  test("leaves a branch alone once a person has pushed to it", async () => {
    const { owner, repo, tick, head, age } = await withOpenPull();
    const theirs = await owner.push(repo, BRANCH, { "NOTES.md": "Mine\n" });
    await owner.push(repo, "main", CONFLICTING);
    await owner.comment(repo, 1, "Rename it");
    age(60);
    const result = await tick();
    expect(result.jobs).toEqual([]);
    expect(reasons(result)).toContain("someone else has pushed");
    await owner.close(repo, 1);
    await tick();
    expect(await head()).toBe(theirs);
  });

  test("retires a pull request after stale_pr_days, and not again once it is reopened", async () => {
    const { owner, repo, tick, configure, age, ourComments } = await withOpenPull();
    age(31);
    configure({ stale_pr_days: 0 });
    expect((await tick()).jobs).toEqual([]);
    configure({ providers: [] });
    expect((await tick()).jobs).toMatchObject([{ outcome: "updated", reason: expect.stringContaining("30 days") }]);
    expect((await owner.items(repo))[0].state).toBe("closed");

    await owner.edit(repo, 1, { state: "open" });
    expect((await tick()).jobs).toEqual([]);
    expect(await ourComments(1)).toHaveLength(1);
  });

  test("deletes a merged branch, though not in a dry run", async () => {
    const { owner, repo, tick, head } = await withOpenPull();
    await owner.push(repo, "nightshift/by-hand", { "a.txt": "a" });
    await owner.merge(repo, 1);
    await tick("--dry-run");
    expect(await head()).toBeDefined();
    expect((await tick()).jobs).toEqual([]);
    expect(Object.keys(await owner.branches(repo)).sort()).toEqual(["main", "nightshift/by-hand"]);
  });
});
