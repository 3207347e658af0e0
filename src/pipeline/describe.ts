import { formatDuration } from "../model/time.ts";
import { count } from "../model/words.ts";
import { codeSpan, tableCell } from "../outbound/markdown.ts";
import type { Vetted } from "./develop.ts";
import { isTestFile } from "./projects/test-paths.ts";
import { paragraphs } from "./prompts.ts";
import { type CheckResult, green, isProven } from "./proof.ts";
import type { Run } from "./steps/execute.ts";

const MAX_FILES_SHOWN = 40;

const VERDICTS: Readonly<Record<CheckResult["verdict"], string>> = {
  passed: "passed",
  fixed: "fixed by this change",
  "already-red": "already failing on the base",
  flaky: "flaky",
  broken: "broken by this change",
};

export function isUnproven({ inspection, proof }: Vetted): boolean {
  return inspection.touchesCode && !isProven(proof);
}

/** The part of a pull request that the program vouches for: the real diff, the receipts and what they leave open. */
export function describeProof(vetted: Vetted, shown?: string): string {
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
    notProven(vetted)
      .map((line) => `- ${line}`)
      .join("\n"),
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
    VERDICTS[verdict],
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

export function notProven({ proof, inspection }: Vetted): string[] {
  const named = (wanted: CheckResult["verdict"]): string[] =>
    proof.results.filter(({ verdict }) => verdict === wanted).map(({ check }) => codeSpan(check.name));
  const hasTests = proof.results.some(({ check }) => check.kind === "test");
  const editedTests = inspection.files.filter(({ path, removed }) => removed > 0 && isTestFile(path));
  return [
    proof.installation?.ok === false && "The repo's dependencies could not be installed.",
    proof.results.length === 0 && "The repo has no check that Nightshift could run.",
    proof.results.length > 0 &&
      !hasTests &&
      inspection.touchesCode &&
      "The repo has no tests that Nightshift could run.",
    ...named("already-red").map(
      (name) => `${name} was already failing on the base, so it says nothing about this change.`,
    ),
    ...named("flaky").map((name) => `${name} is flaky: it both passed and failed on the same code.`),
    inspection.pinned.length > 0 &&
      `The checks ran with the base's ${inspection.pinned.map(codeSpan).join(", ")}, so the edits there are untried.`,
    editedTests.length > 0 &&
      `Existing tests were edited, and the checks ran with those edits: ${editedTests.map(({ path }) => codeSpan(path)).join(", ")}.`,
    inspection.touchesCode ? "Behaviour that no check exercises." : "That the wording is right: no check reads prose.",
  ].filter((line) => line !== false);
}
