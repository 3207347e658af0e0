import { join } from "node:path";
import { styleText } from "node:util";
import { formatDuration } from "../../model/time.ts";
import { formatTokens } from "../../model/words.ts";
import { stripControls } from "../../outbound/controls.ts";
import { localDateTime } from "../../report/calendar.ts";
import { CHECK_VERDICTS, green } from "../../report/checks.ts";
import type { Round, Verdict } from "../../report/rounds.ts";
import type { LiveJob } from "../../report/status.ts";
import type { Finding, Story } from "../../report/story.ts";
import { shortLine } from "../../report/text.ts";
import { table } from "../table.ts";
import { heading, indent, placeOf, standingOf } from "./job-view.ts";

const TAIL_LINES = 15;
const MOST_DIFF_LINES = 1000;

type LiveStory = Omit<Story, "job"> & { job: LiveJob };
type Lines = (string | false | undefined)[];

interface View {
  /** The last diff, unless it has been cleared. */
  patch?: string;
  evidenceDir: string;
  colour: boolean;
}

export function describeStory(story: LiveStory, view: View): string {
  const { job, plan, rounds, verdicts, findings, receipts, timeline } = story;
  const section = (title: string, lines: Lines): string => {
    const body = stripControls(lines.filter(Boolean).join("\n"));
    return body && `${heading(title, view.colour)}\n${indent(body)}`;
  };
  const apart = verdicts.filter(({ step }) => !rounds.some(({ review }) => review?.step === step));
  const moments = timeline.map(({ at, what, ms, tokens, detail }) => [
    localDateTime(at),
    shortLine(what, 60),
    [ms !== undefined && formatDuration(ms), tokens && `${formatTokens(tokens)} tokens`, shortLine(detail ?? "", 100)]
      .filter(Boolean)
      .join(", "),
  ]);
  return [
    section(`${job.id}: ${shortLine(story.title, 200)}`, overview(story)),
    section("Plan", [plan?.description, ...(plan?.steps ?? []).map((step, index) => `${index + 1}. ${hang(step)}`)]),
    ...rounds.map((round) => section(`Round ${round.number}`, describeRound(round))),
    section("Findings, as the agent claimed them", findings.map(describeFinding)),
    section("Verdicts", apart.map(describeVerdict)),
    section("Proven", story.proven.map(bullet)),
    section("Not proven", story.notProven.map(bullet)),
    section(
      "Receipts",
      receipts.map((receipt) => describeReceipt(receipt, story, view)),
    ),
    section("Timeline", [table(moments)]),
    describeDiff(story, view),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Later lines are set in, so that outside text cannot pass for a line of ours. */
function hang(text: string): string {
  return stripControls(text).trim().replaceAll("\n", "\n    ");
}

function bullet(text: string): string {
  return `- ${hang(text)}`;
}

function overview({ job, cost, sensitive }: LiveStory): Lines {
  const providers = Object.keys(cost.byProvider).join(", ");
  const tokens = `${cost.estimated ? "about " : ""}${formatTokens(cost.tokens)} tokens${providers && ` on ${providers}`}`;
  return [
    `Outcome: ${standingOf(job)}${job.outcome || !job.step ? "" : ` in ${job.step}`}`,
    job.reason && `Reason:  ${hang(job.reason)}`,
    job.branch && `Branch:  ${job.branch}`,
    job.url && `Result:  ${placeOf(job.url)}`,
    `Task:    ${shortLine(job.task, 200)} on ${job.repo} (${job.source})`,
    `Cost:    ${tokens}, ${formatDuration(cost.ms)}`,
    sensitive && "This job is sensitive: take care where you paste it.",
  ];
}

function describeRound({ summary, trouble, change, checks = [], review }: Round): Lines {
  const unlisted = change ? change.fileCount - change.files.length : 0;
  return [
    summary && `The agent says: ${hang(summary)}`,
    trouble && `The agent gave no answer: ${hang(trouble)}`,
    ...(change?.files ?? []).map(({ path, added, removed }) => `Changed ${hang(path)} (+${added} -${removed})`),
    unlisted > 0 && `Changed ${unlisted} more`,
    change?.fileCount === 0 && "Changed nothing",
    ...(change?.violations ?? []).map(({ message }) => `A rule refused it: ${hang(message)}`),
    ...checks.map(({ check, verdict }) => `Check ${hang(check.name)}: ${CHECK_VERDICTS[verdict]}`),
    review && describeVerdict(review),
  ];
}

function describeVerdict({ step, passed, feedback, issues }: Verdict): string {
  return [`${step} ${passed ? "passed" : "failed"}: ${hang(feedback)}`, ...issues.map(bullet).map(indent)].join("\n");
}

function describeFinding({ severity, title, file, line, recommendation }: Finding): string {
  return bullet(`[${severity}] ${title} (${file}:${line})\n${recommendation ?? ""}`);
}

function describeReceipt(receipt: Story["receipts"][number], story: LiveStory, { evidenceDir }: View): string {
  const { step, argv, exitCode, ms, tree, output, tail = "" } = receipt;
  const end = exitCode === null ? "ended by a limit" : `exit ${exitCode}`;
  const isNews = story.receipts.find((other) => !green(other) && other.output.sha256 === output.sha256) === receipt;
  const lastWords = isNews ? stripControls(tail).trim().split("\n").filter(Boolean).slice(-TAIL_LINES) : [];
  return [
    `${step}: ${shortLine(argv.join(" "), 200)}`,
    `  ${end}, ${formatDuration(ms)}, tree ${tree.slice(0, 10)}, output ${output.sha256.slice(0, 10)}`,
    ...lastWords.map((line) => `  | ${line.slice(0, 300)}`),
    ...(isNews && !story.evidenceCleared ? [`  ${join(evidenceDir, output.file)}`] : []),
  ].join("\n");
}

function describeDiff({ diff }: LiveStory, { patch, evidenceDir, colour }: View): string {
  if (!diff) return "";
  if (patch === undefined) return `${heading("Diff", colour)}\n  It is no longer kept (keep_days).`;
  const lines = stripControls(patch).trimEnd().split("\n");
  const rest = lines.splice(MOST_DIFF_LINES).length;
  const paint = (line: string): string =>
    colour && /^[+-]/.test(line) ? styleText(line.startsWith("+") ? "green" : "red", line) : line;
  const more = rest > 0 ? [`(${rest} more lines in ${join(evidenceDir, diff.file)})`] : [];
  return `${heading("Diff", colour)}\n${indent([...lines.map(paint), ...more].join("\n"))}`;
}
