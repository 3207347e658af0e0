import type { Metric } from "../../../config/task-schema.ts";
import type { Rejection, Vetted } from "../../../pipeline/develop.ts";
import type { Command } from "../../../pipeline/projects/index.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import { type Baseline, green } from "../../../pipeline/proof.ts";
import type { Recipe } from "../../../pipeline/step.ts";
import { runCommands } from "../../../pipeline/steps/commands.ts";
import { shellCommand } from "../../../pipeline/steps/survey.ts";
import { gainOf, isGain, isLost, lastNumber, median, ROUNDS, type Samples } from "./gain.ts";
import { ofKind, showCommand } from "./runs.ts";
import { unproven } from "./verdict.ts";

const BENCHMARK = /^autoresearch\.|(^|\/)(bench(es|marks?)?\/|bench[^/]*$|[^/]*[._]bench[^/]*$)/i;

export interface Ruler {
  command: Command;
  better: Metric["better"];
}

/** What to measure: the given command, or else the time of the repo's build or tests. */
export function chooseRuler({ command, better = "time" }: Partial<Metric>, { checks }: Baseline): Ruler | undefined {
  if (command?.trim()) return { command: shellCommand(command), better };
  const [check] = [...ofKind(checks, "build"), ...ofKind(checks, "test")];
  return check && { command: check, better: "time" };
}

/** Measures the head against `against`, in turns so that a machine that drifts favours neither. */
export function* proveFaster(
  ruler: Ruler | undefined,
  { vetted, baseline, against = "base" }: { vetted: Vetted; baseline: Baseline; against?: string },
): Recipe<Rejection | { shown: string; summary: string }> {
  if (!ruler) return unproven("There is nothing to measure.", "Give a `command`.");
  const bent = vetted.inspection.files.find(({ path, status }) => status !== "added" && BENCHMARK.test(path));
  if (bent) return unproven(`The change edits the benchmark: ${bent.path}.`, "Leave it as it was.");

  const samples: Samples = { before: [], after: [], higherIsBetter: ruler.better === "higher" };
  // Round 0 warms the caches, and does not count.
  for (let round = 0; round <= ROUNDS && !isLost(samples); round++) {
    for (const side of round % 2 ? (["before", "after"] as const) : (["after", "before"] as const)) {
      const on = side === "before" ? against : "head";
      const [run] = yield* runCommands({ name: "measure", commands: [ruler.command], setup: baseline.setup, on });
      const value = run && green(run) ? (ruler.better === "time" ? run.ms : lastNumber(run.tail)) : undefined;
      if (value === undefined) {
        const fault = run && green(run) ? "prints no number" : "fails";
        return unproven(`The command to measure ${fault} ${side} the change.`, `$ ${ruler.command.name}\n${run?.tail}`);
      }
      if (round > 0) samples[side].push(value);
    }
  }

  const figure = (value: number): string => `${Number(value.toPrecision(6))}${ruler.better === "time" ? " ms" : ""}`;
  const summary = `from ${figure(median(samples.before))} to ${figure(median(samples.after))}`;
  const row = (label: string, values: number[]): string =>
    `| ${label} | ${[median(values), Math.min(...values), Math.max(...values)].map(figure).join(" | ")} |`;
  const table = `| | Median | Least | Most |\n| --- | --- | --- | --- |\n${row("Before", samples.before)}\n${row("After", samples.after)}`;
  if (!isGain(samples)) return unproven(`No gain beyond the noise: the median went ${summary}.`, table);
  const measured = ruler.better === "time" ? "Wall time" : `The number that it prints (${ruler.better} is better)`;
  return {
    summary,
    shown: paragraphs(
      `### Measured gain: ${(100 * gainOf(samples)).toFixed(1)}%`,
      showCommand(ruler.command),
      table,
      `${measured}, over ${ROUNDS} interleaved runs of each tree after a warm-up.`,
    ),
  };
}
