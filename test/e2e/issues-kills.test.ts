import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { GREEN, onEachForge, SOON, watchedScene } from "../sources/issues/scene.ts";

onEachForge((forge) => {
  test("a kill just after each write, and then a lost database, repeat nothing", async () => {
    const site = forge();
    const plan = `answer({ steps: ["Mend"], files: [], description: "Mend", questions: prompt.includes("Yes, please") ? [] : ["Sure?"] })`;
    const implement = `write("sum.js", read("sum.js") + "// More\\n"); answer({ files_modified: [], summary: "More" })`;
    const scene = await watchedScene(site, "kills", { steps: { plan, implement }, settings: { auto_merge: true } });
    const { repo, owner, bot, tick } = scene;
    const issue = await scene.request();
    const { database, jobs } = bot.store();

    /** The journal refuses to finish the step, so the kill falls between the forge's write and the record of it. */
    async function killAfter(step: string) {
      database.run(`CREATE TRIGGER hold BEFORE INSERT ON journal
        WHEN NEW.event LIKE '{"type":"step-finished","key":"${step}#%' BEGIN
          SELECT count(*) FROM (WITH RECURSIVE spin(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM spin) SELECT n FROM spin);
        END`);
      const before = JSON.stringify(await written());
      const child = bot.run("run");
      const hasWritten = async () =>
        jobs.unfinished()[0]?.step?.startsWith(step) && JSON.stringify(await written()) !== before;
      await vi.waitUntil(hasWritten, SOON);
      child.kill("SIGKILL");
      await child;
      database.run("DROP TRIGGER hold");
    }
    const written = async () => {
      const pulls = await scene.pulls();
      return [
        await scene.kinds(issue),
        pulls.map(({ body, state }) => [body, state]),
        pulls[0] && (await scene.kinds(pulls[0].number)),
      ];
    };

    await killAfter("post-question");
    await owner.comment(repo, issue, "Yes, please");
    await killAfter("post-plan");
    await owner.comment(repo, issue, "go");
    for (const step of ["post-building", "publish", "post-opened"]) await killAfter(step);
    const [pull] = await scene.pulls();
    await owner.comment(repo, pull.number, "More");
    for (const step of ["publish", "post-updated"]) await killAfter(step);
    await tick();
    expect(jobs.unfinished()).toEqual([]);

    await site.setCi(repo, await scene.headOf(pull.number), GREEN);
    await killAfter("auto-merge");
    expect((await tick()).jobs).toMatchObject([{ outcome: "merged" }]);
    await owner.edit(repo, issue, { state: "open" });
    for (const name of readdirSync(bot.home).filter((one) => one.startsWith("nightshift.db")))
      rmSync(join(bot.home, name));
    expect((await tick()).jobs).toEqual([]);
    expect(await written()).toEqual([
      ["question", "plan", "building", "opened"],
      [[expect.any(String), "merged"]],
      ["updated"],
    ]);
  });
});
