import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { git } from "../support/git.ts";
import { startGitea } from "../support/gitea.ts";
import { parts } from "../support/parts.ts";
import { scriptedProvider } from "../support/scripted-agent.ts";
import { forgeScene, localScene } from "../support/site.ts";
import { writeFiles } from "../support/temp.ts";

const TASK = "edge-case-enum";
const files = { "mean.js": "// Averages\r\nfunction mean(all) {\r\n  return total(all) / all.length;\r\n}\r\n" };
const joined = {
  severity: "high",
  title: "Text is joined",
  file: "sum.js",
  line: 1,
  quote: "a + b",
  recommendation: "Convert.",
};
const empty = { ...joined, severity: "low", title: "Empty list", file: "mean.js", line: 3, quote: "/ all.length" };
const finds = (findings, more = {}) => `answer(${JSON.stringify({ findings, ...more })})`;
const refutes = (word) =>
  `answer({ passed: !prompt.split("<report>")[1]?.includes("${word}"), feedback: "", issues: [] })`;
const reportOf = (job) => readFileSync(fileURLToPath(job.url), "utf8");
const reportsOf = (bot) =>
  readdirSync(join(bot.home, "reports"))
    .map((name) => readFileSync(join(bot.home, "reports", name), "utf8"))
    .join();
const loseStore = (bot) => {
  for (const name of readdirSync(bot.home))
    if (name !== "config.yaml") rmSync(join(bot.home, name), { recursive: true });
};

describe("checked findings", () => {
  test("only what is confirmed and survives a challenge is published, with its line corrected", async () => {
    const { site, repo, runTask, bot } = await forgeScene({
      files,
      steps: {
        analyse: finds([
          { ...empty, file: "./mean.js", line: 40, quote: "function mean(all) {\n\treturn total(all)/all.length;" },
          { ...joined, title: "Invented file", file: "nowhere.js" },
          { ...joined, title: "Invented quote", quote: "a - b" },
          { title: "Half a finding" },
          { ...joined, title: "Refuted" },
          { ...joined, title: "Garbled" },
        ]),
        review: `if (prompt.includes("Garbled")) console.log("It stands, passed"); else ${refutes("Refuted")}`,
      },
    });
    const job = await runTask(TASK);
    const [issue, ...others] = await site.owner.items(repo);
    const commit = (await site.owner.branches(repo)).main;
    expect(job).toMatchObject({ outcome: "issue", url: issue.url });
    expect(others).toEqual([]);
    expect(issue.title).toMatch(/^nightshift: /);
    expect(issue.body).toContain(`[\`mean.js:2\`](${site.url}/${repo}/blob/${commit}/mean.js#L2-L3)`);
    expect(issue.body).not.toMatch(/Invented|Half|malformed|Refuted|Garbled/);
    expect(JSON.stringify(bot.store().journal.of(job.id))).toContain("its quote is not in the file");
  });

  test("one issue is kept up to date, and what the owner dismissed never returns", async () => {
    const { site, repo, runTask, bot } = await forgeScene({ files, steps: { analyse: finds([joined]) } });
    const say = (...findings) => scriptedProvider(bot.dir, { analyse: finds(findings) });
    const writes = () => site.requests.filter(({ method }) => method !== "GET").length;
    await runTask(TASK);

    await site.owner.push(repo, "main", { "sum.js": "// Sums\n\nexports.sum = (a, b) => a + b;\n" });
    say({ ...joined, title: "Strings concatenate", quote: "=> a + b;" });
    const before = writes();
    expect((await runTask(TASK)).outcome).toBe("no-findings");
    expect(writes()).toBe(before);

    await site.owner.push(repo, "main", { "sum.js": "exports.sum = (a, b) => Number(a) + Number(b);\n" });
    say(empty);
    await runTask(TASK);
    const [issue] = await site.owner.items(repo);
    expect(issue.body).toMatch(/- \[ \] \*\*low\*\*: Empty list[\s\S]*- \[x\] Fixed: Text is joined/);

    await site.owner.close(repo, issue.number);
    await site.owner.push(repo, "main", { "mean.js": null, "lib/average.js": `\n\n${files["mean.js"]}` });
    loseStore(bot);
    say({ ...empty, title: "Division by zero", file: "lib/average.js" });
    expect((await runTask(TASK)).outcome).toBe("no-findings");
    expect(await site.owner.items(repo)).toHaveLength(1);
  });

  test("an issue is closed at no cost once its findings and its probe's leads are gone, and a relapse gets a new one", async () => {
    const { site, repo, runTask, bot, configure } = await forgeScene();
    const kind = { category: "analysis", output_mode: "issue", cost_tier: "low", cooldown_hours: 0 };
    const task = { id: "own", ...kind, instructions: "Look.", probe: { kind: "grep", pattern: "a [+] b" } };
    writeFiles(bot.home, { "tasks/own.yaml": JSON.stringify(task) });
    configure({ enabled_tasks: ["own"] });
    await runTask("own");
    await site.owner.push(repo, "main", { "sum.js": "exports.sum = (a, b) => Number(a) + Number(b);\n" });
    const [job] = (await bot.json("run")).jobs;
    expect(bot.store().jobs.get(job.id)).toMatchObject({ outcome: "issue", tokens: 0 });
    await site.owner.push(repo, "main", { "sum.js": "exports.sum = (a, b) => a + b;\n" });
    await runTask("own");
    expect(await site.owner.items(repo)).toMatchObject([
      { state: "closed", body: expect.stringContaining("- [x] Fixed: Text is joined") },
      { state: "open" },
    ]);
  });

  test("a local report keeps open findings, and takes a deletion or a refutation as their end", async () => {
    const { runTask, bot } = localScene({ files, steps: { analyse: finds([joined]) } });
    const first = await runTask(TASK);
    scriptedProvider(bot.dir, { analyse: finds([empty]) });
    expect((await runTask(TASK)).url).toBe(first.url);
    expect(reportOf(first)).toMatch(/Text is joined[\s\S]*Empty list/);

    writeFileSync(fileURLToPath(first.url), reportOf(first).replace(/^- .*Empty list.*$/m, ""));
    const fixed = [/`(\w{8})`/.exec(reportOf(first))[1]];
    scriptedProvider(bot.dir, { analyse: finds([empty], { fixed }), review: refutes("joined") });
    await runTask(TASK);
    expect(reportOf(first)).toContain("- [x] Fixed: Text is joined");
    expect(reportOf(first)).not.toContain("Empty list");
  });

  test("a document is published with its true citations, once", async () => {
    const document =
      "Sums are made in `sum.js:7`.\n\n- Cached in cache.js:2\n- Plain\n\n```mermaid\nflowchart LR\n  a --> b\n```";
    const citations = [{ ...joined, line: 7 }];
    const { site, repo, runTask } = await forgeScene({ steps: { analyse: finds([], { document, citations }) } });
    await runTask("repo-topology");
    const [{ body, number }] = await site.owner.items(repo);
    expect(body).toMatch(/^Sums are made in \[`sum.js:1`\]\(http\S+#L1\)\.\n\n- Plain\n\n```mermaid\n/);
    expect((await runTask("repo-topology")).outcome).toBe("no-findings");
    await site.owner.close(repo, number);
    expect((await runTask("repo-topology")).outcome).toBe("no-findings");
  });

  test("plain findings are enough for a document task", async () => {
    expect(reportOf(await localScene().runTask("repo-topology"))).toContain("Text is joined, not added");
  });

  test.skipIf(!parts.gitea)(
    "Gitea opens the permalink, and draws a box for each finding",
    async ({ onTestFinished }) => {
      const site = await startGitea();
      onTestFinished(site.stop);
      await site.addRepo("octocat/app", { files });
      const config = { repos: ["octocat/app"], forge: { kind: "gitea", api_url: site.apiUrl } };
      const job = await localScene({ config, env: site.env, steps: { analyse: finds([empty]) } }).runTask(TASK);
      const page = await (await fetch(job.url)).text();
      const link = /href="([^"]+\/src\/commit\/[^"]+#L3)"/.exec(page)[1];
      expect(page).toMatch(/task-list-item"><input type="checkbox"/);
      expect(await (await fetch(new URL(link, site.url))).text()).toContain("Averages");
    },
  );
});

describe("sensitive findings", () => {
  test("stay off the forge, also when a later run forgets the mark", async () => {
    const analyse = finds([
      { ...joined, sensitive: true },
      empty,
      { ...empty, title: "Path traversal", quote: "mean(all)" },
    ]);
    const { site, repo, runTask, bot } = await forgeScene({ files, steps: { analyse } });
    await runTask(TASK);
    scriptedProvider(bot.dir, { analyse: `if (prompt.includes("Text is joined")) throw 1; ${finds([joined])}` });
    expect((await runTask(TASK)).outcome).toBe("no-findings");
    const published = JSON.stringify(await site.owner.items(repo));
    expect(published).toContain("Empty list");
    expect(published).not.toMatch(/joined|traversal/);
    expect(reportsOf(bot)).toContain("Text is joined");
    expect(site.state.repos.get(repo).advisories).toEqual([]);
  });

  test("go into a private advisory where the owner has asked for that", async () => {
    const review = 'answer({ passed: true, feedback: "", issues: [], sensitive: true })';
    const { site, repo, runTask, bot } = await forgeScene({ steps: { review }, config: { security_advisories: true } });
    expect((await runTask(TASK)).reason).toContain("Private advisory");
    loseStore(bot);
    await runTask(TASK);
    expect(site.state.repos.get(repo).advisories).toHaveLength(1);
    expect(await site.owner.items(repo)).toEqual([]);

    loseStore(bot);
    site.inject({ on: /security-advisories/, reply: 403, times: 9 });
    expect(await runTask(TASK)).toMatchObject({ outcome: "report", reason: expect.stringContaining("No advisory") });
  });

  test("a change whose summary names a weakness is reported privately and once, though nobody marked it", async () => {
    const implement = `write("sum.js", read("sum.js") + "// Safe\\n"); answer({ files_modified: [], summary: "Stop an SQL injection" })`;
    const { site, repo, runTask } = await forgeScene({ steps: { implement } });
    const job = await runTask();
    expect(reportOf(job)).toContain("SQL injection");
    expect(await runTask()).toMatchObject({ outcome: "no-changes", reason: expect.stringContaining(job.url) });
    expect(Object.keys(await site.owner.branches(repo))).toEqual(["main"]);
  });

  test("a review's pull request reports the rest, without the weaknesses", async () => {
    const findings = [
      empty,
      { ...empty, title: "SQL injection in total", quote: "total(all)" },
      { ...empty, title: "Invented", quote: "?" },
    ];
    const plan = finds(findings, { steps: ["Mend it"], files: [], description: "" });
    const { site, repo, runTask, bot } = await forgeScene({ files, steps: { plan } });
    const { branch } = await runTask("code-review");
    const [pull, ...others] = await site.owner.items(repo);
    expect(others).toEqual([]);
    expect(pull.body).toMatch(/Also found[\s\S]*Empty list/);
    expect(pull.body + git(site.gitDir(repo), "log", branch)).not.toMatch(/injection|Invented/);
    expect(reportsOf(bot)).toContain("SQL injection in total");
  });
});

describe("fixing a finding", () => {
  test("a ticked box becomes one pull request, and is not looked for without quota", async () => {
    const { site, repo, runTask, bot, configure } = await forgeScene({ config: { enabled_tasks: [TASK] } });
    await runTask(TASK);
    const [issue] = await site.owner.items(repo);
    expect((await bot.json("run")).jobs).toEqual([]);
    await site.owner.edit(repo, issue.number, { body: issue.body.replace("- [ ]", "- [x]").replaceAll("\n", "\r\n") });

    configure({ providers: [{ ...scriptedProvider(bot.dir), tokens_per_day: 1 }] });
    const requests = site.requests.length;
    expect((await bot.json("run")).decision).toBe("skip");
    expect(site.requests).toHaveLength(requests);

    configure();
    loseStore(bot);
    expect((await bot.json("run")).jobs).toMatchObject([{ outcome: "pr", task: expect.stringMatching(/^fix-/) }]);
    const [, pull] = await site.owner.items(repo);
    expect(pull.body).toContain(issue.url);
    await site.owner.close(repo, pull.number);
    loseStore(bot);
    expect((await bot.json("run")).jobs).toEqual([]);
  });

  test("fixes take room under the caps, which is asked before anything is spent, and get upkeep", async () => {
    const config = { enabled_tasks: [TASK], max_prs_per_repo: 1 };
    const { site, repo, runTask, bot } = await forgeScene({
      files,
      config,
      steps: { analyse: finds([joined, empty]) },
    });
    await runTask(TASK);
    const [issue] = await site.owner.items(repo);
    await site.owner.edit(repo, issue.number, { body: issue.body.replaceAll("- [ ]", "- [x]") });
    expect((await bot.json("dry-run")).jobs).toHaveLength(1);
    const { jobs, passedOver } = await bot.json("run");
    expect(jobs).toMatchObject([{ outcome: "pr" }]);
    expect(passedOver.map(({ reason }) => reason)).toContain(`max_prs_per_repo (1) is reached: ${jobs[0].url}`);

    await site.owner.comment(repo, 2, "Say why");
    scriptedProvider(bot.dir, {
      implement: 'write("sum.js", read("sum.js") + "// Why\\n"); answer({ files_modified: [], summary: "Add" })',
    });
    expect((await bot.json("run")).jobs).toMatchObject([{ category: "upkeep", outcome: "updated" }]);
    expect((await site.owner.items(repo))[1].body).toContain(issue.url);
  });

  test("`fix ID` makes a branch, or a report for a sensitive finding", async () => {
    const { runTask, bot } = localScene({ files, steps: { analyse: finds([joined, { ...empty, sensitive: true }]) } });
    const [plain, secret] = reportOf(await runTask(TASK)).match(/(?<=\(`)\w{8}/g);
    expect((await bot.json("fix", plain.toUpperCase())).jobs).toMatchObject([{ branch: `nightshift/fix-${plain}` }]);
    expect((await bot.json("fix", plain)).reason).toContain("still open");
    expect((await bot.json("fix", secret)).jobs).toMatchObject([{ outcome: "report" }]);
    expect(await bot.run("fix", "0000")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("No open finding"),
    });
  });
});
