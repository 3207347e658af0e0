import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { findHome } from "../../src/config/home.ts";
import { finishedSteps } from "../../src/pipeline/replay.ts";
import { openStore } from "../../src/store/store.ts";
import { git, makeRepo } from "../../test/support/git.ts";
import { startGitHub } from "../../test/support/github/index.ts";
import { against, createBot, expectJobs, median, ms, type Row, race, scratch, shellAgent } from "./rig.ts";

const SMALL = { "sum.js": "exports.sum = (a, b) => a + b;\n", "README.md": "# Sum\n" };
const ONE_TASK = ["run", "--now", "--task", "code-quality", "--json"];
const smallRepos = (amount: number): string[] => Array.from({ length: amount }, () => makeRepo(scratch(), SMALL));

export async function smallJob(): Promise<Row[]> {
  let evidence = "";
  const prepare = () => {
    const bot = createBot({ repos: smallRepos(1), providers: [shellAgent()], checks: ["true"] });
    return async () => {
      evidence = join(bot.home, "evidence", ...(await expectJobs(bot.run(...ONE_TASK), 1, "branch")));
    };
  };
  const { time } = await race(9, { time: { prepare } });
  const prompts = ["plan", "implement", "review"].map((step) => {
    const transcript = readdirSync(evidence).find((name) => name.startsWith(`${step}-1-transcript`)) ?? "";
    return `${step} ${Math.round(Number(/prompt bytes: (\d+)/.exec(readFileSync(join(evidence, transcript), "utf8"))?.[1]) / 4)}`;
  });
  return [
    ["A whole small job, with an instant agent and check", ms(time), ""],
    ["Tokens in our prompts for `code-quality`, with its reference", prompts.join(", "), "bytes / 4"],
  ];
}

export async function largeRepo(): Promise<Row[]> {
  const source = scratch();
  git(source, "init", "-q", "--bare", "-b", "main");
  const files = Array.from({ length: 50_000 }, (_, n) => {
    const code = `exports.value${n} = ${n};\n`.repeat(20);
    return `M 100644 inline src/area${n % 50}/part${n % 997}/file${n}.js\ndata ${code.length}\n${code}`;
  });
  const input = `commit refs/heads/main\ncommitter Owner <owner@example.invalid> 1700000000 +0000\ndata 6\nStart\n${files.join("\n")}\n`;
  execFileSync("git", ["-C", source, "fast-import", "--quiet"], { input });
  const site = await startGitHub();
  await site.addRepo("octocat/large", { from: source });
  const bot = createBot(
    { repos: "octocat/large", forge: { api_url: site.apiUrl }, providers: [shellAgent()], checks: [] },
    site.env,
  );
  const runJob = async (): Promise<string> => {
    const [id = ""] = await expectJobs(bot.run(...ONE_TASK), 1, "pr");
    for (const { number, state } of await site.owner.items("octocat/large"))
      if (state === "open") await site.owner.close("octocat/large", number);
    return id;
  };
  await runJob();

  const packs = (): string[] =>
    readdirSync(join(bot.home, "mirrors"), { recursive: true })
      .map(String)
      .filter((path) => path.includes("objects/"));
  const stored = packs().length;
  const store = openStore(findHome({ NIGHTSHIFT_HOME: bot.home }), Date.now);
  const setUps: number[] = [];
  const times = await race(3, {
    checkout: {
      prepare() {
        const dir = scratch();
        mkdirSync(join(dir, "tree"));
        const env = { GIT_INDEX_FILE: join(dir, "index"), GIT_CONFIG_GLOBAL: "/dev/null" };
        return () =>
          execa("git", ["--git-dir", source, "--work-tree", join(dir, "tree"), "checkout", "-qf", "main"], { env });
      },
    },
    async job() {
      // The checkout is made in the first agent step, and collected in `implement`.
      const steps = finishedSteps(store.journal.of(await runJob()));
      const upToCollection = steps.slice(0, steps.findIndex(({ key }) => key === "implement#1") + 1);
      setUps.push(upToCollection.reduce((sum, step) => sum + step.ms, 0));
    },
  });
  await site.stop();
  return [
    [
      `A later job on 50,000 files: set-up and one collection, ${packs().length - stored} objects fetched`,
      ...against(median(setUps), times.checkout, "`git checkout`"),
    ],
    ["The same job from the command to its pull request", ...against(times.job, times.checkout, "`git checkout`")],
  ];
}

export async function lanes(): Promise<Row[]> {
  const inLanes = (max_parallel: number) => ({
    prepare() {
      const bot = createBot({
        repos: smallRepos(4),
        providers: [shellAgent("sleep 3")],
        checks: ["true"],
        tasks_per_run: 4,
        max_parallel,
      });
      return () => expectJobs(bot.run(...ONE_TASK), 4, "branch");
    },
  });
  const { one, four } = await race(1, { one: inLanes(1), four: inLanes(4) });
  return [
    [
      "Four jobs in four lanes, with agents that wait 3 s a step",
      `${ms(four)} (${(one / four).toFixed(2)} times as fast)`,
      `one lane: ${ms(one)}`,
    ],
  ];
}

/** Linux only: it reads the kernel's high-water mark of our own process. */
export async function memory(): Promise<Row[]> {
  const rows: Row[] = [];
  const floods = { "100-byte lines": `yes ${"x".repeat(99)}`, "one line": "tr '\\0' x < /dev/zero" };
  for (const [shape, flood] of Object.entries(floods)) {
    const agent = shellAgent(`[ $NIGHTSHIFT_STEP = plan ] && ${flood} | head -c 1000000000; echo`);
    const run = createBot({
      repos: smallRepos(4),
      providers: [agent],
      checks: ["true"],
      tasks_per_run: 4,
      max_parallel: 4,
    }).run(...ONE_TASK);
    let peak = 0;
    const watch = setInterval(() => {
      if (run.exitCode !== null) return;
      peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${run.pid}/status`, "utf8"))?.[1] ?? peak);
    }, 20);
    await expectJobs(run, 4, "branch").finally(() => clearInterval(watch));
    rows.push([`Peak memory, four agents that each print 1 GB as ${shape}`, `${Math.round(peak / 1024)} MB`, ""]);
  }
  return rows;
}
