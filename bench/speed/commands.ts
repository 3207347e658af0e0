import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { makeRepo } from "../../test/support/git.ts";
import { type Bot, bareNode, createBot, expectJobs, ms, type Row, race, scratch, shellAgent } from "./rig.ts";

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
  // In a process of its own, since a large parent slows every spawn, the baseline's most of all.
  await execa(process.execPath, [
    "--import",
    "tsx",
    fileURLToPath(new URL("fill.ts", import.meta.url)),
    large.bot.home,
    large.repo,
  ]);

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
