import type { Task } from "../../../config/task-schema.ts";

const ON_ITS_OWN =
  "It runs from the top of a clean checkout, with the dependencies and without network or any other file of yours, " +
  "so put a script inline and build what it needs.";

const INSTRUCTIONS: Readonly<Record<NonNullable<Task["proof"]>, string>> = {
  "failing-test":
    "Give in `command` a shell command that runs just your new test. The program runs it on the old code with only " +
    "your test files added, where it must fail, and on the change, where it must pass.",
  faster:
    "Give in `command` the shell command to measure. The program runs it on the old and the new tree in turn, and " +
    `publishes only a gain beyond the noise. ${ON_ITS_OWN} It is timed, unless you set \`metric\` to \`lower\` or ` +
    "`higher`: then the last number that it prints counts. Leave the benchmarks as they are.",
  smaller: "The program compares the files' sizes. Each must keep its path, and none may grow.",
  "repeated-runs":
    "Give with each finding a shell `command` that takes under two minutes. The program repeats it up to 20 times, " +
    `and drops the finding unless it both passes and fails. ${ON_ITS_OWN}`,
  experiment:
    "Give with each finding a shell `command` that shows it. The program runs it and publishes the output beside " +
    `the finding, which is dropped unless that bears it out. ${ON_ITS_OWN}`,
};

/** Tells the agent what the program will want to see. */
export function proofInstructions({ proof, metric }: Task): string | undefined {
  if (!metric) return proof && INSTRUCTIONS[proof];
  const aim =
    metric.better === "time" ? "its running time" : `the last number that it prints (${metric.better} is better)`;
  return `The program runs \`${metric.command}\` on the old and the new tree, and compares ${aim}.`;
}
