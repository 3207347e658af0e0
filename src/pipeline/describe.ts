import { formatDuration } from "../model/time.ts";
import { count } from "../model/words.ts";
import { codeSpan, tableCell } from "../outbound/markdown.ts";
import { CHECK_VERDICTS, notProven } from "../report/checks.ts";
import type { Vetted } from "./develop.ts";
import { paragraphs } from "./prompts.ts";
import { green, isProven } from "./proof.ts";
import type { Run } from "./steps/execute.ts";

const MAX_FILES_SHOWN = 40;

/** What a source has proven beside the checks, and what that leaves open. Markdown, with outside text inert. */
export interface OwnProof {
  shown: string;
  notProven: string[];
}

export function isUnproven({ inspection, proof }: Vetted): boolean {
  return inspection.touchesCode && !isProven(proof);
}

/** The part of a pull request that the program vouches for: the real diff, the receipts and what they leave open. */
export function describeProof(vetted: Vetted, shown?: string, alsoNotProven: string[] = []): string {
  const { files, fileCount } = vetted.inspection;
  const listed = files
    .slice(0, MAX_FILES_SHOWN)
    .map(({ path, status, added, removed }) => `- ${codeSpan(path)}: ${status}, +${added} -${removed}`);
  if (fileCount > listed.length) listed.push(`- and ${count(fileCount - listed.length, "more file")}`);
  return paragraphs(
    "## Changed files",
    listed.join("\n"),
    "## Receipts",
    receiptTable(vetted),
    shown,
    "## Not proven",
    [...notProven(vetted, codeSpan), ...alsoNotProven].map((line) => `- ${line}`).join("\n"),
  );
}

/** `exit 0 in 3 s`, with the start of the output's hash. */
export function describeRun({ exitCode, ms, output }: Run): string {
  const time = ms < 10_000 ? `${(ms / 1000).toFixed(1)} s` : formatDuration(ms);
  return `${exitCode === null ? "ended at a limit" : `exit ${exitCode}`} in ${time} (\`${output.sha256.slice(0, 8)}\`)`;
}

function receiptTable({ proof, inspection }: Vetted): string {
  const cell = (runs: Run[]): string => runs.map(describeRun).join("; ");
  const installs = (proof.installation?.runs ?? []).map((run) => [
    run.name,
    cell([run]),
    "",
    green(run) ? (proof.installation?.cached ? "cached" : "installed") : "failed",
  ]);
  const checks = proof.results.map(({ check, onBase, onChange, verdict }) => [
    check.name,
    cell(onBase),
    cell(onChange),
    CHECK_VERDICTS[verdict],
  ]);
  const rows = [...installs, ...checks].map(
    ([name = "", ...cells]) => `| ${[tableCell(codeSpan(name)), ...cells].join(" | ")} |`,
  );
  if (rows.length === 0) return "No command ran.";
  return paragraphs(
    ["| Command | On the base | On the change | Result |", "| --- | --- | --- | --- |", ...rows].join("\n"),
    checks.length > 0 &&
      `The checks ran without network on tree \`${inspection.checkedTree.slice(0, 12)}\`. In brackets: the hash of the stored output.`,
  );
}
