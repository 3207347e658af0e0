import type { Receipt } from "../../model/job.ts";
import { type Criterion, commandLine, nameOf, type Recorded } from "./events.ts";

export interface CriterionState extends Criterion {
  name: string;
  status: "passed" | "failed" | "stale" | "not-run" | "no-command" | "tampered";
  /** The status in a few words. */
  why: string;
  /** The receipt that decided it. */
  receipt?: Receipt;
  /** Earlier runs of its command that failed. */
  failures: number;
  /** It both passed and failed on the final tree. */
  flaky: boolean;
}

export interface Grounds {
  receipts: readonly Recorded<"receipt">[];
  tree: string | undefined;
  /** Evidence files that are missing or changed. */
  damaged: readonly string[];
}

/** The last run of the criterion's own command on the final tree decides. */
export function judge(criterion: Criterion, { receipts, tree, damaged }: Grounds): CriterionState {
  const runs = receipts
    .filter(({ receipt, folder }) => !folder && commandLine(receipt.argv) === criterion.command)
    .map(({ receipt }) => receipt);
  const current = runs.filter((run) => run.tree === tree);
  const receipt = current.at(-1) ?? runs.at(-1);
  const state = (status: CriterionState["status"], why: string): CriterionState => ({
    ...criterion,
    name: nameOf(criterion),
    status,
    why,
    receipt,
    failures: runs.filter((run) => run !== receipt && run.exitCode !== 0).length,
    flaky: current.some((run) => run.exitCode === 0) && current.some((run) => run.exitCode !== 0),
  });

  if (!criterion.command) return state("no-command", "it has no command, and words prove nothing");
  if (!receipt) return state("not-run", "its command has not been run");
  if (damaged.includes(receipt.output.file)) return state("tampered", "its stored output is missing or was changed");
  const ending = receipt.exitCode === null ? "was cut short" : `exited ${receipt.exitCode}`;
  if (receipt.tree !== tree) return state("stale", `it last ${ending}, but the files have changed since`);
  return state(receipt.exitCode === 0 ? "passed" : "failed", `it ${ending} on tree ${receipt.tree.slice(0, 12)}`);
}
