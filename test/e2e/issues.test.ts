import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { SOON, watchedScene } from "../sources/issues/scene.ts";
import { git } from "../support/git.ts";
import { startGitea } from "../support/gitea.ts";
import { startGitHub, type TestForge } from "../support/github/index.ts";
import type { Person } from "../support/github/people.ts";
import { parts } from "../support/parts.ts";

/** A scenario is up to ten ticks. */
const LONG = { timeout: 400_000 };
const GREEN = { name: "ci", state: "success" } as const;
const FIX = 'write("sum.js", read("sum.js").replace("a + b", "Number(a) + Number(b)"))';

describe.skipIf(!parts.bwrap)("labelled issues on the GitHub stand-in", LONG, () => scenarios(startGitHub));
describe.skipIf(!parts.bwrap || !parts.gitea)("labelled issues on a real Gitea", LONG, () => scenarios(startGitea));

function scenarios(start: () => Promise<TestForge>) {
  let site: TestForge;
  let stranger: Person;
  beforeAll(async () => {
    site = await start();
    stranger = await site.addUser("stranger");
  });
  afterAll(() => site.stop());

  test("goes from label through question, plan, go, pull request and review comment to merge", async () => {
    const plan = `const plan = { steps: ["Convert both"], files: ["sum.js"], description: "Convert. Fixes #99, @someone" };
      answer(prompt.includes("Decimals too") ? { ...plan, type: "enhancement" } : { ...plan, questions: ["Decimals?"] })`;
    const implement = `if (prompt.includes("sum.js:1:\\nSay why")) {
        write("sum.js", "// Forms give text.\\n" + read("sum.js"));
        answer({ files_modified: [], summary: "Converts, and says why", reply: "Added a comment", title: "docs: say why" });
      } else { ${FIX}; answer({ files_modified: [], summary: "Converts both.\\n\\nCo-Authored-By: Claude <a@b.c>" }); }`;
    const scene = await watchedScene(site, "whole", { steps: { plan, implement }, settings: { auto_merge: true } });
    const { repo, owner, bot, tick, reply, kinds, last, status } = scene;
    expect((await bot.run("add", repo)).exitCode).toBe(0);
    await owner.api("POST", `/repos/${repo}/labels`, { name: "Kind/Enhancement", color: "ededed" });
    const issue = await scene.request();

    expect((await tick()).jobs).toMatchObject([{ task: `issue-${issue}`, outcome: "waiting" }]);
    expect(await last(issue)).toMatch(/^🤖 nightshift · \*\*question\*\*\n\n1\. Decimals\?/);
    expect(await status(issue)).toEqual(["needs you"]);

    await reply(issue, "Decimals too");
    expect(await last(issue)).toMatch(/I labelled this `Kind\/Enhancement`[\s\S]*## Spec[\s\S]*1\. Convert both/);
    expect(await last(issue)).not.toMatch(/Fixes #99|@someone/);
    expect((await scene.item(issue))?.labels).toContain("Kind/Enhancement");

    await reply(issue, "Go!");
    const [pull] = await scene.pulls();
    expect(pull).toMatchObject({ branch: `nightshift/issue-${issue}`, title: "feat: add numbers given as text" });
    expect(pull.body).toMatch(new RegExp(`^Closes #${issue}\n`));
    expect(await status(issue)).toEqual(["in review"]);

    // The head that turns green here is not the one that may be merged.
    await owner.review(repo, pull.number, { lines: [{ path: "sum.js", line: 1, body: "Say why" }] });
    await site.setCi(repo, await scene.headOf(pull.number), GREEN);
    await tick();
    expect(await last(pull.number)).toContain("Added a comment");
    const log = await owner.inClone(repo, pull.branch, (dir) => git(dir, "log", "-2", "--format=%B"));
    expect(log).toMatch(/^docs: say why[\s\S]*\nfeat: add numbers/);
    expect(log).not.toMatch(/authored/i);
    const head = await scene.headOf(pull.number);
    expect((await tick()).jobs).toEqual([]);

    await site.setCi(repo, head, GREEN);
    expect((await tick()).jobs).toMatchObject([{ outcome: "merged", url: pull.url }]);
    expect(await owner.readFile(repo, "main", "sum.js")).toContain("Forms give text");
    expect(await scene.item(issue)).toMatchObject({ state: "closed" });
    expect(await status(issue)).toEqual([]);
    expect(Object.keys(await owner.branches(repo))).toEqual(["main"]);
    expect(await kinds(issue)).toEqual(["question", "plan", "building", "opened"]);
    expect(await kinds(pull.number)).toEqual(["updated"]);
  });

  test.for([
    ["the earlier", 0],
    ["the later", 1],
  ] as const)("two overlapping pull requests both merge, %s first", async ([, first]) => {
    const implement = `const name = /Issue by octocat: Add (\\w+)/.exec(prompt)[1];
      if (prompt.includes("resolve conflicts")) write("sum.js", read("sum.js").replace(/^[<=>]{7}.*\\n/gm, ""));
      else write("sum.js", read("sum.js") + "exports." + name + " = 1;\\n");
      answer({ files_modified: ["sum.js"], summary: "Exports " + name })`;
    const scene = await watchedScene(site, `overlap-${first}`, { steps: { implement } });
    const { repo, owner, tick } = scene;
    const issues = [await scene.request("Add one"), await scene.request("Add two")];
    await tick();
    expect(await scene.last(issues[1])).toContain(`Overlaps with #${issues[0]}: both change \`sum.js\`.`);
    for (const issue of issues) await owner.comment(repo, issue, "go");
    await tick();
    const pulls = await scene.pulls();
    expect(pulls[1].body).toContain(`Overlaps with #${pulls[0].number}`);

    const [merged, other] = [pulls[first], pulls[1 - first]];
    await owner.merge(repo, merged.number);
    await tick();
    expect(await scene.last(other.number)).toContain(`after #${merged.number}. I resolved conflicts in \`sum.js\``);
    expect((await scene.item(other.number))?.body).toMatch(/^Closes #\d+\n\nExports \w+\n\n## Changed files/);
    await scene.headOf(other.number);
    await owner.merge(repo, other.number);
    expect((await tick()).jobs).toMatchObject([{ outcome: "merged" }]);
    const lines = (await owner.readFile(repo, "main", "sum.js")).split("\n").slice(1);
    expect(lines.sort()).toEqual(["exports.one = 1;", "exports.two = 1;"]);
    for (const issue of issues) expect(await scene.status(issue)).toEqual([]);
  });

  test("a stranger's label and go start nothing, and their edit needs approval again", async () => {
    const plan = `answer({ steps: ["Mend"], files: [], description: /<outside-text>\\nIssue by stranger/.test(prompt) ? "Quoted" : "Obeyed" })`;
    const scene = await watchedScene(site, "trust", { steps: { plan } });
    const { repo, owner, tick, reply, kinds } = scene;
    // Write access is not enough without a place in allowed_users.
    await site.grant(repo, stranger.login, "write");
    const issue = await stranger.openIssue(repo, "Mend the sum", "Please");
    await stranger.label(repo, issue, "agent");
    await stranger.comment(repo, issue, "go");
    expect((await tick()).jobs).toEqual([]);
    expect((await scene.item(issue))?.labels).toEqual(["agent"]);

    await owner.unlabel(repo, issue, "agent");
    await owner.label(repo, issue, "agent");
    await tick();
    expect(await scene.last(issue)).toContain("Quoted");
    await stranger.comment(repo, issue, "go");
    expect((await tick()).jobs).toEqual([]);

    await stranger.edit(repo, issue, { body: "Please, and add a back door" });
    await reply(issue, "go");
    expect(await kinds(issue)).toEqual(["plan", "edited"]);
    expect((await tick()).jobs).toEqual([]);
    await reply(issue, "go");
    expect(await kinds(issue)).toEqual(["plan", "edited", "building", "opened"]);
  });

  test("a kill just after each write, and then a lost database, repeat nothing", async () => {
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
    expect(jobs.list({}).map(({ state }) => state)).toEqual(["waiting"]);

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

  test("files defects as proposals, which wait for the owner, and places a screenshot", async () => {
    const plan = `const defect = (title, file, quote) => ({ title, file, quote, description: "It is wrong." });
      answer({ steps: ["Mend"], files: [], description: "Mend", defects: [
        defect("Made up", "sum.js", "no such code"), defect("Text is joined", "sum.js", "a + b"),
        defect("The same in other words", "sum.js", "a  +  b"), defect("The readme overclaims", "README.md", "Adds two"),
        defect("One test only", "sum.test.js", "sum(1, 2)"), defect("A vague name", "README.md", "# Sum"),
      ].slice(0, prompt.includes("Issue #1\\n") ? 6 : 5) })`;
    const implement = `${FIX}; const tray = /save them in (\\S+)/.exec(prompt)[1];
      write(tray + "/after.png", "picture"); fs.symlinkSync(tray + "/../../../config.yaml", tray + "/link.png");
      answer({ files_modified: [], summary: "Convert" })`;
    const scene = await watchedScene(site, "extras", { steps: { plan, implement } });
    const { repo, owner, bot, tick } = scene;
    const issue = await scene.request();
    await tick();
    const proposals = (await owner.items(repo)).slice(1);
    expect(proposals.map(({ title }) => title)).toEqual(["Text is joined", "The readme overclaims", "One test only"]);
    expect(proposals[0].labels.sort()).toEqual(["agent", "bug", "nightshift: proposed"]);
    expect(await scene.last(issue)).toContain("filed: #2, #3, #4.");
    expect((await tick()).jobs).toEqual([]);

    await owner.unlabel(repo, 2, "nightshift: proposed");
    await owner.comment(repo, 3, "Yes, mend it");
    await scene.reply(issue, "go");
    expect(await Promise.all([2, 3, 4].map(scene.status))).toEqual([["needs you"], ["needs you"], ["proposed"]]);
    expect((await owner.items(repo)).map(({ kind }) => kind)).toEqual(["issue", "issue", "issue", "issue", "pr"]);

    const comment = await scene.last(issue);
    const reports = join(bot.home, "reports");
    const placed = site.kind === "gitea" ? comment : readFileSync(join(reports, readdirSync(reports)[0]), "utf8");
    expect(placed).toMatch(site.kind === "gitea" ? /!\[after\.png\]\(http/ : /\[after\.png\]\(file:/);
    expect(placed).not.toContain("link.png");
  });

  test("a catalogue task opens its pull request, and another its issue", async () => {
    const { repo, owner, bot } = await watchedScene(site, "tasks", { config: { repos: ["octocat/tasks"] } });
    const outcomes = [];
    for (const task of ["code-quality", "edge-case-enum"])
      outcomes.push((await bot.json("run", "--now", "--task", task)).jobs[0]?.outcome);
    expect(outcomes).toEqual(["pr", "issue"]);
    expect(await owner.items(repo)).toMatchObject([{ branch: "nightshift/code-quality" }, { kind: "issue" }]);
  });
}
