import type { Probe } from "../../../config/task-schema.ts";
import { asEvidence } from "./evidence.ts";
import { churn, commits } from "./history.ts";
import type { Look, ProbeContext } from "./look.ts";
import { files, grep, todos } from "./tree.ts";

/** The linter and the package manager run the repo's code, so the pipeline runs those two in the sandbox. */
export type SnapshotProbe = Exclude<Probe, { kind: "linter" | "outdated" }>;

export interface ProbeResult {
  worthwhile: boolean;
  reason: string;
  /** For the prompt, a few kilobytes at most. Empty when nothing was seen. */
  evidence: string;
}

export async function runProbe(probe: SnapshotProbe, context: ProbeContext): Promise<ProbeResult> {
  const { summary, lines } = await look(probe, context);
  return { worthwhile: lines.length > 0 || !probe.required, reason: summary, evidence: asEvidence(summary, lines) };
}

function look(probe: SnapshotProbe, context: ProbeContext): Promise<Look> {
  switch (probe.kind) {
    case "commits":
      return commits(probe, context);
    case "churn":
      return churn(probe, context);
    case "todos":
      return todos(probe, context);
    case "grep":
      return grep(probe, context);
    case "files":
      return files(probe, context);
  }
}
