import { count } from "../../model/words.ts";
import { codeBlock, codeSpan, inert, inertLine, tableCell } from "../../outbound/markdown.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import type { AuditFinding } from "./auditor.ts";
import { type Attempt, type Cycle, committed, type Exit, isSameFinding, serious } from "./cycle.ts";
import type { Audit } from "./queue.ts";

const OPINION = "The scores are a model's opinion. Only the receipts of commands prove anything.";

/** `audit-NNN.md` for the latest cycle. Without `exit`, the loop goes on. */
export function auditDocument(audit: Audit, cycles: readonly Cycle[], exit: Exit | undefined): string {
  const [cycle, previous] = cycles.toReversed();
  if (!cycle) return "";
  const tasks = cycle.tasks.map((task, index) =>
    paragraphs(`### [${task.risk}] ${inertLine(task.title)}`, inert(task.what), describeAttempt(cycle.attempts[index])),
  );
  const left = `audit ${cycles.length} of at most ${audit.maxIterations}`;
  return `${paragraphs(
    `# ${cycle.name}: ${inertLine(audit.repo)} against ${inertLine(audit.spec.path)}`,
    `Commit ${codeSpan(cycle.head.slice(0, 12))}. ${OPINION}`,
    "## Scores",
    scoreTable(audit, previous ? [previous, cycle] : [cycle]),
    "## Findings",
    paragraphs(...cycle.findings.map(describeFinding)) || "None.",
    cycle.dropped > 0 && `Left out: ${count(cycle.dropped, "finding")} whose quote is not in the file that it names.`,
    "## Tasks",
    paragraphs(...tasks) || "None.",
    "## Change since the last audit",
    previous ? describeChange(previous, cycle) : "This is the first audit.",
    "## Exit condition",
    exit ? inertLine(exit.reason) : `Not met: the score is ${cycle.score}, short of ${audit.threshold}, in ${left}.`,
  )}\n`;
}

/** It counts the findings that are left and does not name them, since they may be open vulnerabilities. */
export function pullRequestSummary(audit: Audit, cycles: readonly Cycle[], exit: Exit): string {
  const last = cycles.at(-1);
  const done = committed(cycles);
  const flagged = done.filter(({ task }) => task.risk === "review").length;
  const risky = last?.tasks.filter(({ risk }) => risk === "risky").length ?? 0;
  return paragraphs(
    exit.kind !== "threshold" && "> **The threshold was not reached.** This is the work so far.",
    flagged > 0 && `> **Review closely:** the auditor tagged ${count(flagged, "commit")} \`review\`.`,
    `${count(cycles.length, "audit")} against ${codeSpan(audit.spec.path)}. ${inertLine(exit.reason)} ${OPINION}`,
    scoreTable(audit, cycles),
    "## Commits",
    done
      .map(({ task, cycle }) => `- ${task.risk === "review" ? "**REVIEW** " : ""}${inertLine(task.title)} (${cycle})`)
      .join("\n"),
    last &&
      `Left after ${last.name}: ${count(last.findings.length, "finding")} (${serious(last).length} high or critical) ` +
        `and ${count(risky, "risky task")}.`,
  );
}

function scoreTable({ dimensions }: Audit, cycles: readonly Cycle[]): string {
  const rows = [
    ["Out of 10", ...cycles.map(({ name }) => name)],
    ["---", ...cycles.map(() => "---:")],
    ...dimensions.map((dimension) => [tableCell(dimension), ...cycles.map(({ scores }) => scores[dimension])]),
    ["**Mean**", ...cycles.map(({ score }) => `**${score}**`)],
  ];
  return rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function describeFinding({ severity, title, file, line, quote, recommendation }: AuditFinding): string {
  return paragraphs(
    `### ${severity}: ${inertLine(title)}`,
    codeSpan(`${file}:${line}`),
    codeBlock(quote),
    inert(recommendation),
  );
}

function describeAttempt(attempt: Attempt | undefined): string | undefined {
  if (!attempt) return undefined;
  return attempt.status === "committed" ? "**Committed.**" : `**Not done.** ${inertLine(attempt.reason ?? "")}`;
}

function describeChange(previous: Cycle, cycle: Cycle): string {
  const onlyIn = (one: Cycle, other: Cycle): AuditFinding[] =>
    one.findings.filter((finding) => !other.findings.some((known) => isSameFinding(finding, known)));
  const difference = Number((cycle.score - previous.score).toFixed(2));
  return [
    `Score: ${previous.score} to ${cycle.score} (${difference < 0 ? "" : "+"}${difference})`,
    ...committed([previous]).map(({ task }) => `Committed: ${inertLine(task.title)}`),
    ...onlyIn(previous, cycle).map(({ title }) => `No longer found: ${inertLine(title)}`),
    ...onlyIn(cycle, previous).map(({ title }) => `Newly found: ${inertLine(title)}`),
  ]
    .map((line) => `- ${line}`)
    .join("\n");
}
