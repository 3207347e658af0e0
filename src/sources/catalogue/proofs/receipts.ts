import type { Task } from "../../../config/task-schema.ts";
import { MINUTE } from "../../../model/time.ts";
import { describeRun } from "../../../pipeline/describe.ts";
import type { Command } from "../../../pipeline/projects/index.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import { green, type Installed } from "../../../pipeline/proof.ts";
import type { Recipe } from "../../../pipeline/step.ts";
import { runCommands } from "../../../pipeline/steps/commands.ts";
import type { Run } from "../../../pipeline/steps/execute.ts";
import type { Setup } from "../../../pipeline/steps/install.ts";
import { shellCommand } from "../../../pipeline/steps/survey.ts";
import type { Finding } from "../findings/claim.ts";
import { completed, ofKind, showCommand, showOutput } from "./runs.ts";

/** The first run alone, so that a command which cannot finish is not repeated. */
const BATCHES = [1, 9, 10];

/** Proves findings by their commands, or by the repo's tests where they name none. Each command is run only once. */
export function findingProver(
  { proof }: Task,
  { checks, setup }: Installed,
): (finding: Finding) => Recipe<string | undefined> {
  const shown = new Map<string, string | undefined>();
  return function* ({ command: line }) {
    const command = line?.trim() ? shellCommand(line) : ofKind(checks, "test")[0];
    if (!command) return undefined;
    const commands = line?.trim() ? [command] : [...ofKind(checks, "build"), command];
    const prove = proof === "repeated-runs" ? repeat : experiment;
    if (!shown.has(command.name)) shown.set(command.name, yield* prove(commands, setup));
    return shown.get(command.name);
  };
}

/** The last command is the one that counts. Those before it prepare for it. */
function* experiment(commands: Command[], setup: Setup): Recipe<string | undefined> {
  const run = (yield* runCommands({ name: "experiment", commands, setup, on: "base" })).at(-1);
  if (!run || !completed(run)) return undefined;
  return paragraphs(`Nightshift ran this without network: ${describeRun(run)}.`, showCommand(run), showOutput(run));
}

function* repeat(commands: Command[], setup: Setup): Recipe<string | undefined> {
  const runs: Run[] = [];
  for (const size of BATCHES) {
    const batch = [...commands.slice(0, -1), ...Array.from({ length: size }, () => commands.slice(-1)).flat()];
    const order = { name: "repeat", commands: batch, setup, on: "base", timeoutMs: 2 * MINUTE };
    runs.push(...(yield* runCommands(order)).slice(-size).filter(completed));
    if (runs.length === 0) return undefined;
    const failures = runs.filter((run) => !green(run));
    if (!failures[0] || failures.length === runs.length) continue;
    return paragraphs(
      `Nightshift repeated this on the same code, and it failed in ${failures.length} of ${runs.length} runs.`,
      showCommand(failures[0]),
      `One failure: ${describeRun(failures[0])}.`,
      showOutput(failures[0]),
    );
  }
  return undefined;
}
