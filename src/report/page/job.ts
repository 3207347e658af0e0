import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { formatDuration, SECOND } from "../../model/time.ts";
import { count, formatTokens } from "../../model/words.ts";
import { localDate, localDateTime, localTime } from "../calendar.ts";
import { CHECK_VERDICTS } from "../checks.ts";
import type { Claims } from "../claims.ts";
import type { Gate } from "../gate/index.ts";
import { OUTCOMES, outcomeOf } from "../outcomes.ts";
import type { Round, Run } from "../rounds.ts";
import type { Finding, Story } from "../story.ts";
import { repoLabel, shortLine } from "../text.ts";
import { type Block, list, type Page, present, section, table, text, type Words } from "./blocks.ts";

const MOST_DIFF_LINES = 1500;
const MOST_DIFF_LENGTH = 200_000;

/** All of one job, a sensitive one's words included. */
export function jobPage(story: Story, evidenceDir: string): Page {
  const { job, gate, plan, cost } = story;
  const { tone, one } = OUTCOMES[outcomeOf(job)];
  // Green criteria do not make a blocked or unfinished job a success.
  const ruling = gate && (!gate.green || tone === "made") ? gate : undefined;
  const verdict = ruling ? (ruling.green ? "Proven" : "Not proven") : `${one.charAt(0).toUpperCase()}${one.slice(1)}`;
  const spent = `${cost.estimated ? "about " : ""}${formatTokens(cost.tokens)} tokens in ${formatDuration(cost.ms)}`;
  const about = [
    repoLabel(job.repo),
    job.task,
    ruling && one,
    localDateTime(job.startedAt),
    cost.ms > 0 && spent,
    job.id,
  ];
  const warning = "Sensitive: this page holds what was kept off the forge, the feeds and chat. Do not share it.";
  return {
    verdict: `${verdict}: ${shortLine(story.title, 160)}`,
    tone: ruling?.green === false ? "held" : tone,
    subject: about.filter(Boolean).join(" · "),
    blocks: present(
      story.sensitive && text({ text: warning, tone: "failed" }),
      job.url && text({ text: job.branch ? `Open ${job.branch}` : "Open the result", url: job.url }),
      job.reason && text(job.reason),
      ...claimBlocks(story),
      ...(gate ? gateBlocks(gate) : []),
      section("Findings", story.findings.map(findingBlock)),
      timeline(story),
      section("Diff", [diffBlock(story, evidenceDir)]),
      section("Plan", [plan?.description && text(plan.description), list(plan?.steps ?? [])]),
      section("Rounds", story.rounds.map(roundBlock)),
      section("Receipts", story.receipts.map(receiptBlock)),
    ),
  };
}

export function claimBlocks({ proven, notProven, nearMisses }: Record<keyof Claims, Words[]>): Block[] {
  const sides = present(
    section("Proven", [list(proven) ?? text("Nothing.", true)], { tone: "made" }),
    section("Not proven", [list(notProven) ?? text("Nothing was claimed.", true)], { tone: "held" }),
  );
  return present({ kind: "columns", blocks: sides }, section("Near misses", [list(nearMisses)]));
}

export function diffBlock({ diff, evidenceCleared }: Story, evidenceDir: string): Block | undefined {
  if (!diff) return undefined;
  const file = join(evidenceDir, diff.file);
  if (!existsSync(file))
    return text(evidenceCleared ? "It was cleared after keep_days." : "Its file is missing.", true);
  const whole = readFileSync(file, "utf8");
  const code = whole.slice(0, MOST_DIFF_LENGTH).split("\n", MOST_DIFF_LINES).join("\n");
  const cut = code.length < whole.length ? `\n[cut here; the rest is in evidence/${diff.file}]` : "";
  return { kind: "code", code: code + cut, language: "diff" };
}

function gateBlocks({ contract, criteria, goalposts, drift, trend, stop }: Gate): (Block | undefined)[] {
  const rows = criteria.map(({ name, command, status, why }) => [
    { text: status, tone: status === "passed" ? ("made" as const) : ("failed" as const) },
    name,
    command === name ? "" : (command ?? ""),
    why,
  ]);
  const labels = trend.map(({ at }) => localTime(at));
  const series = [{ name: "Progress", colour: "bot" as const, values: trend.map(({ percent }) => percent) }];
  return [
    section("Contract", [
      text(contract.goal),
      contract.deadline !== undefined && text(`Deadline: ${localDateTime(contract.deadline)}`, true),
      stop && text({ text: stop, tone: "failed" }),
      table(["Status", "Criterion", "Command", "Why"], rows),
      section("Non-goals", [list(contract.nonGoals)]),
    ]),
    section("Moved goalposts", [list(goalposts.map(({ change }) => change))], { tone: "held" }),
    section("Drift", [list(drift.filter(({ open }) => open).map(({ message }) => message))], { tone: "held" }),
    trend.length === 0
      ? undefined
      : { kind: "columns", blocks: [{ kind: "chart", chart: { title: "Trend", labels, series, unit: "percent" } }] },
  ];
}

function findingBlock({ severity, title, file, line, quote, recommendation }: Finding): Block | undefined {
  return section(`${severity}: ${title}`, [
    text(`${file}:${line}`, true),
    quote && { kind: "code", code: quote, language: "" },
    recommendation && text(recommendation),
  ]);
}

function timeline({ timeline: moments, job }: Story): Block | undefined {
  const when = (at: number): string => (localDate(at) === localDate(job.startedAt) ? localTime(at) : localDateTime(at));
  const rows = moments.map(({ at, what, ms, tokens, detail }) => [
    when(at),
    what.replace(/#1$/, "").replace("#", " "),
    [(ms ?? 0) >= SECOND && formatDuration(ms ?? 0), tokens && `${formatTokens(tokens)} tokens`, detail]
      .filter(Boolean)
      .join(", "),
  ]);
  return section("Timeline", [table(["When", "Step", "Details"], rows)]);
}

function roundBlock({ number, summary, trouble, change, checks = [], review }: Round): Block | undefined {
  const verdict = review && `The review ${review.passed ? "passed" : "failed"}. ${review.feedback}`;
  return section(`Round ${number}`, [
    text(summary ?? trouble ?? "The change was checked as it stood."),
    list([
      ...(change ? [`${count(change.fileCount, "file")} changed`] : []),
      ...(change?.violations ?? []).map(({ message }) => `Refused: ${message}`),
      ...checks.map(({ check, verdict }) => `${check.name}: ${CHECK_VERDICTS[verdict]}`),
      ...(verdict ? [verdict, ...review.issues] : []),
    ]),
  ]);
}

function receiptBlock({ step, name, exitCode, ms, tree, output, tail }: Run & { step: string }): Block | undefined {
  const ending = exitCode === null ? "ended at a limit" : `exit ${exitCode}`;
  const facts = `${(ms / 1000).toFixed(1)} s on tree ${tree.slice(0, 12)}, output ${output.sha256.slice(0, 12)}`;
  const parts = [text(facts, true), tail?.trim() && ({ kind: "code", code: tail, language: "" } as const)];
  return section(`${name}: ${ending} (${step})`, parts, { folded: true });
}
