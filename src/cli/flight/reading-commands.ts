import type { Command } from "commander";
import { count } from "../../model/words.ts";
import type { Gate } from "../../report/gate/index.ts";
import { checkRecord } from "../../store/verify.ts";
import type { Terminal } from "../command.ts";
import { type Flight, openFlight } from "./recorder.ts";
import { describeBrief, describeGoalpost, describeStatus, describeVerdict, verdictJson } from "./views.ts";

interface Options {
  id?: string;
  json?: boolean;
  stat?: boolean;
}

export function defineReadingCommands(parent: Command, terminal: Terminal): void {
  const define = (
    name: string,
    summary: string,
    action: (flight: Flight, options: Options) => Promise<void>,
  ): Command =>
    parent
      .command(name)
      .description(summary)
      .option("--id <flight>", "an earlier flight in this checkout")
      .action(async (options: Options) => action(await openFlight(terminal, options.id), options));
  const show = (flight: Flight, gate: Gate, { json }: Options, text: string): void =>
    json ? terminal.printJson(verdictJson(flight, gate)) : terminal.print(text);

  define("status", "Show the contract, the criteria, the trend and any drift", async (flight, options) => {
    const gate = await flight.gate();
    show(flight, gate, options, describeStatus(flight, gate));
  }).option("--json", "print JSON");

  define(
    "gate",
    "Exit 0 only if every criterion is proven on the files as they are. Runs nothing",
    async (flight, options) => {
      const gate = await flight.gate();
      show(flight, gate, options, describeVerdict(gate));
      if (!gate.green) terminal.fail();
    },
  ).option("--json", "print JSON");

  define("verify", "Check the flight's journal entries and stored output for changes", (flight, options) =>
    verify(flight, options, terminal),
  ).option("--json", "print JSON");

  define(
    "diff",
    "Show how the files, and on stderr the contract, have changed since the start",
    async (flight, { stat }) => {
      const { tree, goalposts } = await flight.gate();
      const diff = await flight.diff(tree, stat ? ["--stat"] : []);
      if (diff) terminal.print(flight.outbound.redact(diff));
      else terminal.warn("No file has changed since the flight began.");
      for (const goalpost of goalposts) terminal.warn(describeGoalpost(goalpost));
    },
  ).option("--stat", "only the files and their sizes");

  define("brief", "Print what a fresh context needs in order to go on", async (flight) => {
    const gate = await flight.gate();
    const changed = await flight.checkout.changedFiles(flight.firstTree, gate.tree ?? flight.firstTree);
    terminal.print(flight.outbound.redact(describeBrief(flight, gate, changed)));
  });

  define("report", "Print the report as Markdown, and keep it as a page", async (flight) => {
    const { markdown, file } = await (await import("./report.ts")).writeReport(flight);
    terminal.print(markdown);
    terminal.warn(`As a page: ${file}`);
  });

  define("export", "Write the contract, events, evidence and reports to .nightshift/, for committing", async (flight) =>
    terminal.print(await (await import("./report.ts")).exportFlight(flight)),
  );
}

async function verify({ store, id, entries }: Flight, { json }: Options, terminal: Terminal): Promise<void> {
  const { faults } = await checkRecord(store, [id]);
  if (faults.length > 0) terminal.fail();
  if (json) terminal.printJson({ ok: faults.length === 0, faults });
  else if (faults.length > 0) terminal.print(faults.map((fault) => `CHANGED: ${fault}`).join("\n"));
  else
    terminal.print(
      `OK: ${count(entries().length, "journal entry", "journal entries")} and their evidence are unchanged.`,
    );
}
