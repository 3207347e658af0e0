import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { findHome } from "../config/home.ts";
import { describeError, NightshiftError } from "../model/errors.ts";
import { wake } from "../shift/idle.ts";
import type { Terminal } from "./command.ts";
import { COMMANDS } from "./commands.ts";

const FLAG_SPELLINGS = ["--list-tasks", "--list-categories", "--dry-run"];

/** Runs one command line and sets the exit code. */
export async function runProgram(typed: string[]): Promise<void> {
  const terminal = processTerminal();
  const args = typed.map((arg, index) => (index === 0 && FLAG_SPELLINGS.includes(arg) ? arg.slice(2) : arg));
  const named = args[0] === "help" ? args[1] : args[0];
  const program = new Command("nightshift")
    .description("Spends coding-subscription quota that is about to expire on your repositories.")
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride();
  try {
    for (const [name, { summary, example, load }] of Object.entries(COMMANDS)) {
      const command = program.command(name).description(summary);
      command.addHelpText("afterAll", `\nExample:\n  nightshift ${example}`);
      if (name === named) (await load())(command, terminal);
    }
    await program.parseAsync(args, { from: "user" }).finally(() => named !== "run" && wake(findHome(terminal.env)));
  } catch (error) {
    if (!(error instanceof CommanderError)) terminal.warn(`nightshift: ${describeError(error)}`);
    process.exitCode = exitCodeFor(error);
  }
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  return error instanceof NightshiftError && error.reach === "usage" ? 2 : 1;
}

function processTerminal(): Terminal {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  const print = (text: string): void => void process.stdout.write(`${text}\n`);
  return {
    env: process.env,
    cwd: process.cwd(),
    interactive: process.stdout.isTTY === true,
    colour: process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb",
    print,
    printJson: (value) => print(JSON.stringify(value, null, 2)),
    warn: (text) => void process.stderr.write(`${text}\n`),
    fail: () => {
      process.exitCode = 1;
    },
  };
}
