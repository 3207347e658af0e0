import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { OBEDIENT, planScene } from "../sources/queue/scene.ts";
import { commitFiles, git } from "../support/git.ts";
import { parts } from "../support/parts.ts";

const SAMPLE = new URL("../samples/manifests/NIGHT_SHIFT_MANIFEST.yaml", import.meta.url);

function manifestScene() {
  const scene = planScene({
    steps: { plan: 'answer({ steps: [], files: [], description: "" })', implement: OBEDIENT },
  });
  const file = join(scene.bot.dir, "NIGHT_SHIFT_MANIFEST.yaml");
  copyFileSync(SAMPLE, file);
  const importIt = async () => (await scene.bot.json("plan", "import", "--repo", scene.repo)).plans;
  return { ...scene, file, importIt };
}

describe.skipIf(!parts.bwrap)("a manifest", () => {
  test("runs its dependencies in order, each on its parent's result, under all three risks", async () => {
    const { bot, repo, runPlans, importIt } = manifestScene();
    await importIt();
    expect((await bot.run("plan", "approve", "all")).stderr).toMatch(/"npm test passes" is prose/);
    expect((await runPlans("--dry-run")).map(({ task }) => task)).toEqual(["plan-2", "plan-1"]);
    const [base, greet, ...others] = await runPlans();
    expect([base.outcome, greet.outcome, others]).toEqual(["branch", "branch", []]);
    expect(git(repo, "rev-parse", `${greet.branch}^`)).toBe(git(repo, "rev-parse", base.branch));

    const { file, ...digest } = await bot.json("plan", "digest");
    const keys = Object.fromEntries(Object.entries(digest).map(([name, plans]) => [name, plans.map(({ key }) => key)]));
    expect(keys).toEqual({ done: ["base"], flagged: ["greet"], blocked: [], skipped: ["purge"], left: ["4"] });
    expect(file.startsWith(join(bot.home, "reports"))).toBe(true);
    expect(readFileSync(file, "utf8")).toMatch(/## Skipped \(1\)[^#]*it is risky/);

    await bot.json("plan", "edit", "4", "--done", "test -f polished");
    expect((await importIt()).map(({ action }) => action)).toEqual(["skipped", "skipped", "unchanged", "unchanged"]);
    expect((await bot.json("plan", "show", "4")).done).toEqual([
      { text: "npm test passes", command: "test -f polished" },
    ]);

    commitFiles(repo, { newer: "" });
    await bot.json("plan", "approve", "purge", "--unlock");
    const [purge] = await runPlans();
    expect(git(repo, "show", `${purge.branch}:greeting`)).toBe("hello\nname");
    for (const id of ["base", "greet", "purge"]) await bot.json("plan", "merge", id);
    expect(git(repo, "diff", "main", purge.branch)).toBe("");
  });

  test("builds on several parents, but not on one that failed or was turned down", async () => {
    const { bot, repo, queue, runPlans } = planScene();
    await queue("A", "--done", "true", [{ run: "touch a" }]);
    await queue("B", "--done", "true", "--risk", "review", [{ run: "touch b" }]);
    await queue("Both", "--done", "test -f c", "--after", "plan-1", "--after", "plan-2", [{ run: "cat a b > c" }]);
    await queue("Fail", "--done", "false", [{ run: "true" }]);
    await queue("Never", "--done", "true", "--after", "plan-4");
    const jobs = await runPlans();
    expect(jobs.map(({ outcome }) => outcome)).toEqual(["branch", "branch", "branch", "partial"]);
    expect(git(repo, "log", "--format=%s", jobs[2].branch)).toBe("Both\nB\nA\nStart");
    expect((await bot.json("plan", "show", "plan-5")).reason).toBe("it waits for plan-4 (partial)");
    expect(readFileSync(new URL(jobs[2].url), "utf8")).toContain("`plan-2`: **NEEDS REVIEW** B");

    git(repo, "branch", "-D", jobs[0].branch);
    await queue("Orphan", "--done", "true", "--after", "plan-1", [{ run: "touch d" }]);
    expect(await runPlans()).toMatchObject([{ outcome: "blocked", reason: expect.stringContaining("was deleted") }]);
  });

  test("imports nothing when it has a cycle, and reads its own export", async () => {
    const { bot, repo, file, importIt } = manifestScene();
    const sample = readFileSync(file, "utf8");
    writeFileSync(file, sample.replace("deps: none", "deps: purge"));
    const refused = await bot.run("plan", "import", "--repo", repo);
    expect([refused.exitCode, refused.stderr]).toEqual([
      2,
      expect.stringContaining("cycle: greet -> base -> purge -> greet"),
    ]);
    expect(await bot.json("plan", "list")).toEqual([]);

    writeFileSync(file, sample);
    await importIt();
    await bot.json("plan", "approve", "base");
    const before = await bot.json("plan", "list");
    expect((await bot.run("plan", "export", file)).stderr).toContain("--force");
    await bot.run("plan", "export", file, "--force");
    expect(readFileSync(file, "utf8")).not.toBe(sample);
    expect(new Set((await importIt()).map(({ action }) => action))).toEqual(new Set(["unchanged"]));
    expect(await bot.json("plan", "list")).toEqual(before);

    writeFileSync(file, "- { id: base, what: Last, deps: greet }\n- { id: greet, what: First }");
    expect((await importIt()).map(({ action }) => action)).toEqual(["updated", "updated"]);
    expect(await bot.json("plan", "show", "base")).toMatchObject({ status: "pending", deps: ["plan-1"] });

    await bot.json("plan", "edit", "greet", "--done", "true");
    await bot.json("plan", "approve", "greet");
    writeFileSync(file, "- { id: greet, what: First, status: done }");
    await importIt();
    expect(await bot.json("plan", "list", "approved")).toEqual([]);
  });
});
