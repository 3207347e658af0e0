import { statSync } from "node:fs";
import { relative } from "node:path";
import type { Command } from "commander";
import { resolvePath } from "../../config/home.ts";
import { percent } from "../../config/values.ts";
import { usageError } from "../../model/errors.ts";
import type { Receipt } from "../../model/job.ts";
import { count } from "../../model/words.ts";
import { type Attachment, commandLine } from "../../report/gate/events.ts";
import type { Gate } from "../../report/gate/index.ts";
import type { Terminal } from "../command.ts";
import { collect } from "../plans/arguments.ts";
import { findCriterion } from "./contract-commands.ts";
import { type Flight, openFlight } from "./recorder.ts";
import { argvOf, runOwn } from "./run-own.ts";
import { alerts, describeReceipt, describeVerdict, verdictJson } from "./views.ts";

const INTERRUPTED = 130;

export function defineRecordingCommands(flight: Command, terminal: Terminal): void {
  flight
    .command("run")
    .description("Run a command, keep its receipt, and exit as it did")
    .argument("<command...>", "after --. One quoted word is a shell line")
    .option("--target <file>", "the file that it is about, whose hash is kept")
    .passThroughOptions()
    .action((words: string[], options: { target?: string }) => run(words, options.target, terminal));

  flight
    .command("step")
    .description("Record a piece of work, with the files that have changed. It proves nothing")
    .argument("<summary>", "what was done")
    .argument("[files...]", "files whose hashes are attached")
    .option("--file <file>", "the same, as an option (repeatable)", collect)
    .action((summary: string, files: string[], { file = [] }: { file?: string[] }) =>
      step(summary, [...files, ...file], terminal),
    );

  flight
    .command("tick")
    .description("Record a checkpoint for the trend. Exits 1 when the work must stop")
    .option("--progress <percent>", "how far along the work is, from 0 to 100. By default, as before")
    .option("--note <text>", "where things stand, and what comes next")
    .action((options: { progress?: string; note?: string }) => tick(options, terminal));

  flight
    .command("check")
    .description("Run the done-criteria that have not passed on these files. Exits as gate does")
    .argument("[criteria...]", "only these, by number or name")
    .option("--all", "run every criterion again")
    .option("--json", "print JSON")
    .action((names: string[], options: { all?: boolean; json?: boolean }) => check(names, options, terminal));
}

async function run(words: string[], target: string | undefined, terminal: Terminal): Promise<void> {
  const flight = await openFlight(terminal);
  const argv = argvOf(words);
  if (!commandLine(argv)) throw usageError("There is no command to run", "Give one after --.");
  const before = await keepPace(flight);
  const folder = relative(flight.checkout.root, terminal.cwd) || undefined;
  const isCriterion = [...before.criteria, ...before.owed].some(({ command }) => command === commandLine(argv));
  if (before.stop && !isCriterion) {
    terminal.warn([...alerts(before), "The command was not run."].join("\n"));
    return terminal.fail();
  }

  const tree = await flight.catchUp();
  const receipt = await runOwn(flight, { argv, cwd: terminal.cwd, env: terminal.env, tree, shownOn: process.stdout });
  const attachment = target === undefined ? undefined : await attach(flight, target, terminal.cwd);
  await keep(flight, receipt, { folder, target: attachment, isCriterion }, terminal);
  if (target !== undefined && !attachment)
    terminal.warn(`flight: the target ${target} is not a file, so it has no hash`);
  if (isCriterion && folder) terminal.warn("flight: a criterion counts only when it is run at the checkout's root");
  for (const line of alerts(await flight.gate(), before)) terminal.warn(line);
  process.exitCode = receipt.exitCode ?? INTERRUPTED;
}

async function step(summary: string, files: string[], terminal: Terminal): Promise<void> {
  if (!summary.trim()) throw usageError("A step needs a summary", "Say what was done.");
  const flight = await openFlight(terminal);
  const attached: Attachment[] = [];
  for (const file of files) {
    const attachment = await attach(flight, file, terminal.cwd);
    if (!attachment) throw usageError(`${file} is not a file`, "Attach files that exist. Nothing was recorded.");
    attached.push(attachment);
  }
  await keepPace(flight);
  const { tree, edited } = await flight.look();
  await flight.record({ kind: "work", summary: summary.trim(), files: edited, attached }, { kind: "tree", tree });
  const hashes = attached.map(({ path, sha256 }) => `\n  ${sha256.slice(0, 12)}  ${flight.outbound.redact(path)}`);
  terminal.print(`Recorded, with ${count(edited.length, "changed file")}.${hashes.join("")}`);
  conclude(await flight.gate(), terminal);
}

async function tick({ progress, note }: { progress?: string; note?: string }, terminal: Terminal): Promise<void> {
  const given = percent.optional().safeParse(progress);
  if (!given.success) throw usageError(`Cannot read the progress "${progress}"`, "Give a number from 0 to 100.");
  const flight = await openFlight(terminal);
  await flight.catchUp();
  await recordCheckpoint(flight, await flight.gate(), { percent: given.data, note });
  const gate = await flight.gate();
  terminal.print(`Checkpoint ${gate.trend.length}: ${gate.trend.at(-1)?.percent}%.`);
  conclude(gate, terminal);
}

async function check(names: string[], options: { all?: boolean; json?: boolean }, terminal: Terminal): Promise<void> {
  const flight = await openFlight(terminal);
  const { criteria, owed } = await flight.gate();
  const chosen =
    names.length > 0 && !options.all
      ? names.map((name) => findCriterion(criteria, name))
      : [...criteria, ...owed].filter(({ status }) => options.all || status !== "passed");
  for (const { command = "" } of chosen) {
    terminal.warn(`$ ${command}`);
    const place = { cwd: flight.checkout.root, env: terminal.env, tree: await flight.catchUp() };
    const receipt = await runOwn(flight, { ...place, argv: argvOf([command]), shownOn: process.stderr });
    await keep(flight, receipt, { isCriterion: true }, terminal);
    if (receipt.exitCode === null) break;
  }
  const gate = await flight.gate();
  if (options.json) terminal.printJson(verdictJson(flight, gate));
  else terminal.print(describeVerdict(gate));
  if (!gate.green) terminal.fail();
}

async function keep(
  flight: Flight,
  receipt: Receipt,
  { isCriterion, ...place }: { isCriterion: boolean; folder?: string; target?: Attachment },
  terminal: Terminal,
): Promise<void> {
  const { tree, edited } = await flight.look();
  await flight.record(
    { kind: "receipt", receipt, ...place, edited: isCriterion ? [] : edited },
    { kind: "tree", tree },
  );
  terminal.warn(`flight: ${describeReceipt(receipt)}`);
  if (!isCriterion || tree === receipt.tree) return;
  const files = flight.outbound.redact(edited.slice(0, 3).join(", "));
  terminal.warn(`flight: files changed while it ran (${files}), so run it again, or have git ignore them`);
}

/** A checkpoint that was due and not given is recorded with no new progress, so silence cannot hide a stall. */
async function keepPace(flight: Flight): Promise<Gate> {
  const gate = await flight.gate();
  if (!gate.checkpointDue || gate.stop) return gate;
  await recordCheckpoint(flight, gate, { note: "No progress was reported" });
  return flight.gate();
}

async function recordCheckpoint(
  flight: Flight,
  { trend, proven }: Gate,
  given: { percent?: number; note?: string },
): Promise<void> {
  const { percent = trend.at(-1)?.percent ?? 0, note } = given;
  await flight.record({ kind: "checkpoint", percent, finished: proven.length, note });
}

function conclude(gate: Gate, terminal: Terminal): void {
  for (const line of alerts(gate)) terminal.warn(line);
  if (gate.stop) terminal.fail();
}

async function attach({ checkout, store }: Flight, typed: string, cwd: string): Promise<Attachment | undefined> {
  const path = resolvePath(typed, cwd);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  return { path: relative(checkout.root, path), sha256: (await store.evidence.seal(path)).sha256 };
}
