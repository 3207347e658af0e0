import { formatDuration, HOUR } from "../../model/time.ts";
import { count, formatTokens } from "../../model/words.ts";
import { OUTCOMES } from "../outcomes.ts";
import { listed, shortLine } from "../text.ts";
import { type Brief, type BriefJob, countOf, type QuotaUse } from "./gather.ts";

const MOST_LINES = 10;
const LINE_LENGTH = 200;

/** Plain text. Each format makes it inert in its own way. */
export interface Line {
  text: string;
  url?: string;
}

export interface Section {
  label: string;
  lines: Line[];
  /** How many there are, listed or not. */
  total: number;
}

export function verdictOf(brief: Brief): string {
  const span = brief.until - brief.since;
  const period = `in the last ${Math.abs(span - 24 * HOUR) < HOUR / 2 ? "24 hours" : formatDuration(span)}`;
  const made = Object.entries(OUTCOMES).flatMap(([outcome, { tone, one, many }]) => {
    const amount = brief.counts[outcome as keyof typeof OUTCOMES];
    return tone === "made" && amount ? count(amount, one, many) : [];
  });
  const jobs = Object.values(brief.counts).reduce((sum, amount) => sum + amount, 0);
  const [failed, unfinished] = [countOf(brief, "failed", "held"), countOf(brief, "unfinished")];
  const needs = brief.problems.length + brief.waitingCount;
  const work =
    made.length > 0 ? `made ${listed(made)}` : jobs > 0 ? `ran ${count(jobs, "job")} and made nothing` : "ran no job";
  const rest = [
    failed > 0 && `${count(failed, "job")} failed`,
    unfinished > 0 && `${count(unfinished, "job is", "jobs are")} not finished`,
    needs > 0 && `${count(needs, "thing needs", "things need")} you`,
  ].filter((part) => part !== false);
  return `Nightshift ${work} ${period}.${rest.length > 0 ? ` ${listed(rest)}.` : ""}`;
}

/** What follows the verdict, most urgent first. Empty sections are left out. */
export function sectionsOf(brief: Brief): Section[] {
  const { problems, waiting, made, failed, sensitive, stillOpen, quota, lastTick } = brief;
  const section = (label: string, lines: Line[], total = lines.length): Section[] =>
    lines.length > 0 ? [{ label, lines, total }] : [];
  const single = (label: string, text: string | false): Section[] => section(label, text ? [{ text }] : []);
  const needs = [...problems.map((text) => ({ text: shortLine(text, LINE_LENGTH) })), ...waiting.map(jobLine)];
  const isIdle = Object.keys(brief.counts).length === 0 && problems.length === 0;
  const earlier = `${count(stillOpen.count, "earlier pull request or issue", "earlier pull requests and issues")} (nightshift status)`;
  const why = lastTick?.reason ?? "It has never been started. To schedule it: nightshift install";
  return [
    ...section("Needs you", needs, problems.length + brief.waitingCount),
    ...single("Private", sensitive.length > 0 && sensitiveLine(sensitive)),
    ...section("Made", made.map(jobLine), countOf(brief, "made")),
    ...section("Failed", failed.map(jobLine), countOf(brief, "failed", "held")),
    ...section("Still open", stillOpen.count > 0 ? [{ text: earlier, url: stillOpen.oldest }] : []),
    ...single("Why", isIdle && shortLine(why, LINE_LENGTH)),
    ...single("Quota", quota.map((use) => quotaWords(use, brief.until)).join("; ") || "none used"),
  ];
}

/** The verdict and at most nine more lines, shared out evenly among the sections. */
export function shortBrief(brief: Brief): Line[] {
  const sections = sectionsOf(brief);
  const shares = sections.map(() => 0);
  for (let turn = 0, left = MOST_LINES - 1; turn < MOST_LINES; turn++) {
    for (const [index, { lines }] of sections.entries()) {
      if (lines.length <= turn || left === 0) continue;
      shares[index] = turn + 1;
      left--;
    }
  }
  const lines = sections.flatMap(({ label, lines, total }, index) => {
    const kept = lines.slice(0, shares[index]);
    const place = (number: number): string => (kept.length < total ? ` (${number} of ${total})` : "");
    return kept.map(({ text, url }, turn) => ({ text: `${label}${place(turn + 1)}: ${text}`, url }));
  });
  return [{ text: verdictOf(brief) }, ...lines];
}

export function jobLine({ id, repo, task, outcome, title, url, branch, reason }: BriefJob): Line {
  const { tone, one } = OUTCOMES[outcome];
  if (tone === "made") {
    const kind = outcome === "branch" ? `branch ${branch}` : one;
    const doubt = reason?.startsWith("Unproven") ? ", unproven" : "";
    return { text: shortLine(`${repo}: ${title} (${kind}${doubt})`, LINE_LENGTH), url };
  }
  const what = [tone !== "waiting" && one, reason].filter(Boolean).join(". ");
  return { text: `${shortLine(`${task} on ${repo}: ${what}`, 130)} (nightshift show ${id})`, url };
}

function sensitiveLine(ids: readonly string[]): string {
  const others = ids.length > 1 ? ", and so on" : "";
  return `${count(ids.length, "sensitive result")}, not shown here (nightshift show ${ids[0]}${others})`;
}

function quotaWords({ provider, tokens, window }: QuotaUse, now: number): string {
  const used = `${formatTokens(tokens)} tokens of ${provider}`;
  if (!window) return used;
  const reset = formatDuration((window.resetsAt ?? now) - now);
  return `${used}, whose ${window.name} window is ${Math.round(window.usedPercent)}% used and resets in ${reset}`;
}
