import { findHome } from "../../src/config/home.ts";
import { findTaskFiles } from "../../src/config/task-files.ts";
import { DAY } from "../../src/model/time.ts";
import { openStore } from "../../src/store/store.ts";
import { makeRepo } from "../../test/support/git.ts";
import { type Bot, bareNode, createBot, expectJobs, ms, type Row, race, scratch, shellAgent } from "./rig.ts";

const JOBS = 100_000;
const COMMANDS = [
  "--version",
  "status",
  "brief",
  "show ID",
  "history",
  "stats",
  "logs",
  "report",
  "quota",
  "list-tasks",
  "plan list",
  "dry-run",
  "verify",
];

/** Each command on a store with one job, and on one with 100,000 more over three years. */
export async function commands(): Promise<Row[]> {
  const start = async (): Promise<{ bot: Bot; repo: string; id: string }> => {
    const repo = makeRepo(scratch(), { "sum.js": "exports.sum = (a, b) => a + b;\n" });
    const bot = createBot({ repos: [repo], providers: [shellAgent()], checks: ["true"] });
    const [id = ""] = await expectJobs(bot.run("run", "--now", "--task", "code-quality", "--json"), 1, "branch");
    return { bot, repo, id };
  };
  const [small, large] = [await start(), await start()];
  fill(large.bot, large.repo);

  const rows: Row[] = [];
  for (const command of COMMANDS) {
    const on =
      ({ bot, id }: typeof small) =>
      () =>
        bot.run(...command.replace("ID", id).split(" "));
    const times = await race(command === "verify" ? 3 : 9, { node: bareNode, small: on(small), large: on(large) });
    const measured = `${ms(times.small)}; ${ms(times.large)} with 100,000 jobs (${(times.large / times.small).toFixed(2)}x)`;
    rows.push([`\`${command}\``, measured, `${(times.small / times.node).toFixed(1)}x \`node -e 0\``]);
  }
  return rows;
}

function fill(bot: Bot, served: string): void {
  const home = findHome({ NIGHTSHIFT_HOME: bot.home });
  const tasks = [...findTaskFiles(home).keys()];
  let now = 0;
  const { database, journal, spend } = openStore(home, () => now);
  database.transaction(() => {
    for (let n = 0; n < JOBS; n++) {
      now = Math.round(Date.now() - (1 - n / JOBS) * 1095 * DAY);
      const [job, name] = [`old${n}`, n % 30 === 0 ? served : `octocat/repo-${n % 30}`];
      const repo = { name, local: name === served, defaultBranch: "main", cloneUrl: name, isPrivate: false };
      const spec = {
        source: "catalogue",
        repo,
        task: tasks[n % tasks.length] ?? "",
        maxTokens: 1e6,
        assumedTokens: 5e4,
        input: {},
      };
      journal.append(job, { type: "job-started", spec });
      journal.append(job, { type: "spent", provider: "budget", tokens: 40_000, estimated: false });
      spend.add({ provider: "budget", job, tokens: 40_000, at: now });
      const made = { outcome: "pr", url: `https://forge.invalid/${name}/pull/${n}` } as const;
      journal.append(job, { type: "job-ended", ...(n % 4 === 0 ? made : { outcome: "no-changes" }) });
    }
  });
}
