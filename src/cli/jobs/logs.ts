import { setTimeout as sleep } from "node:timers/promises";
import { Option } from "commander";
import { findHome } from "../../config/home.ts";
import { stripControls } from "../../outbound/controls.ts";
import { localDateTime } from "../../report/calendar.ts";
import { shortLine } from "../../report/text.ts";
import { openStore } from "../../store/store.ts";
import type { DefineCommand, Terminal } from "../command.ts";
import { findJob, ID_HELP } from "./find-job.ts";
import { wholeNumber } from "./history.ts";
import { type LogRecord, openLogReader } from "./log-reader.ts";

const LEVELS = ["trace", "debug", "info", "warn", "error"];
const POLL_MS = 250;
const USUAL_LINES = 50;

interface Options {
  follow?: boolean;
  verbose: number;
  level?: string;
  lines?: number;
  json?: boolean;
}

export const logsCommand: DefineCommand = (command, terminal) => {
  command
    .argument("[id]", `only this job: ${ID_HELP}`)
    .option("-f, --follow", "go on printing, with an id until that job ends")
    .option(
      "-v, --verbose",
      "-v adds agents' messages, -vv their tool calls, -vvv shortens nothing",
      (_, n) => n + 1,
      0,
    )
    .addOption(new Option("--level <level>", "the least level to print").choices(LEVELS))
    .option("-n, --lines <count>", `only the last so many (default: ${USUAL_LINES}, or all of one job)`, wholeNumber)
    .option("--json", "print JSON lines")
    .action((typed: string | undefined, options: Options) => printLogs(typed, options, terminal));
};

async function printLogs(typed: string | undefined, options: Options, terminal: Terminal): Promise<void> {
  const home = findHome(terminal.env);
  const store = openStore(home, Date.now);
  const id = typed === undefined ? undefined : findJob(store, typed).id;
  const least = options.level ? LEVELS.indexOf(options.level) : LEVELS.indexOf("info") - options.verbose;
  const read = openLogReader(home.log);
  const news = (): LogRecord[] =>
    read().filter(({ job, level }) => (!id || job === id) && LEVELS.indexOf(level) >= least);
  const print = (record: LogRecord): void =>
    terminal.print(options.json ? JSON.stringify(record) : describeRecord(record, options.verbose > 2));

  const past = news().slice(-(options.lines ?? (id ? Infinity : USUAL_LINES)));
  past.forEach(print);
  if (past.length === 0 && !options.follow)
    terminal.warn(
      id ? `The log has no such line. \`nightshift show ${id}\` reads the journal.` : "The log has no such line.",
    );
  for (let isOver = !options.follow; !isOver && process.stdout.writable; ) {
    // Looked up before the wait, since a job's last line is written just after its end.
    isOver = id !== undefined && store.jobs.get(id)?.state === "ended";
    await sleep(POLL_MS);
    news().forEach(print);
  }
}

function describeRecord({ time, level, job, msg, ...fields }: LogRecord, isWhole: boolean): string {
  const details = Object.entries(fields)
    .filter(([, value]) => !Array.isArray(value) || value.length > 0)
    .map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return `${name}=${isWhole ? stripControls(text).replaceAll("\n", "\n    ") : shortLine(text, 200)}`;
    });
  const stamp = `${localDateTime(time)}:${String(new Date(time).getSeconds()).padStart(2, "0")}`;
  return [stamp, level.padEnd(5), job, shortLine(msg ?? "", 200), ...details].filter(Boolean).join("  ");
}
