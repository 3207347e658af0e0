import { codeBlock, codeSpan, inert, inertLine } from "../../../outbound/markdown.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import { bySeverity, type Citation, type Finding, SEVERITIES, type Severity } from "./claim.ts";

// An issue or a local report is the only record of its findings, so it is written to be read back. All outside text
// after the boundary is indented, and so cannot pass for an entry or a tick.

const BOUNDARY = "<!-- findings -->";
const FIXED_KEPT = 30;

const HEAD = new RegExp(
  `^[-*] \\[([ xX])\\] \\*\\*(${SEVERITIES.join("|")})\\*\\*: (.*) \\(\`([0-9a-f]{8}(?:-\\d+)?)\`(, sensitive)?\\) *$`,
  "s",
);
const BODY = /^\s*\[?(`+) ?(.*):(\d+) ?\1(?:\]\((\S+)\))?\s*\n(`{3,})\n([\s\S]*?)\n\5(?:\n|$)([\s\S]*)/;

/** An open finding. `title` and `detail` are inert Markdown. */
export interface Entry extends Citation {
  id: string;
  severity: Severity;
  title: string;
  url?: string;
  detail: string;
  sensitive: boolean;
  /** The owner has ticked its box. */
  ticked: boolean;
}

/** The body of an issue or a local report. */
export interface Sheet {
  /** Markdown above the findings. */
  document: string;
  open: Entry[];
  /** One Markdown line each, the latest first. */
  fixed: string[];
}

export function toEntry(finding: Finding): Entry {
  const { id, severity, title, file, line, url, quote, recommendation, receipts } = finding;
  return {
    ...{ id, severity, file, line, url, quote },
    title: inertLine(clip(title, 200)),
    detail: paragraphs(inert(clip(recommendation, 2000)).trim(), receipts),
    sensitive: finding.sensitive === true,
    ticked: false,
  };
}

export function tickedOff({ id, title }: Entry): string {
  return `- [x] Fixed: ${title} (\`${id}\`)`;
}

export function writeSheet({ document, open, fixed }: Sheet): string {
  const entries = open.toSorted(bySeverity).map((entry) => writeEntry(entry, entry.ticked ? "[x] " : "[ ] "));
  const advice =
    open.length > 0
      ? "Tick a box, or run `nightshift fix ID`, to ask for a fix. Delete a finding to dismiss it for good."
      : fixed.length > 0 && "Every finding is fixed.";
  return paragraphs(
    document,
    BOUNDARY,
    open.length > 0 && "## Findings",
    ...entries,
    fixed.length > 0 && `## Fixed\n\n${fixed.slice(0, FIXED_KEPT).join("\n")}`,
    advice && `<sub>${advice}</sub>`,
  );
}

export function writeEntry(entry: Entry, box = ""): string {
  const { id, severity, title, quote, detail, sensitive } = entry;
  const body = paragraphs(writePlace(entry), codeBlock(quote), detail).replace(/^(?=.)/gm, "  ");
  return `- ${box}**${severity}**: ${title} (\`${id}\`${sensitive ? ", sensitive" : ""})\n\n${body}`;
}

export function writePlace({ file, line, url }: { file: string; line: number; url?: string }): string {
  const place = codeSpan(`${file}:${line}`);
  return url ? `[${place}](${url})` : place;
}

/** Undefined for a body that is no sheet. A forge's editor may have changed the line ends. */
export function readSheet(body: string): Sheet | undefined {
  const lines = body.split(/\r?\n/);
  const boundary = lines.findLastIndex((line) => line.trimEnd() === BOUNDARY);
  if (boundary < 0) return undefined;
  const items = lines
    .slice(boundary + 1)
    .join("\n")
    .split(/\n(?=\S)/);
  return {
    document: lines.slice(0, boundary).join("\n").trim(),
    open: items.flatMap((item) => readEntry(item) ?? []),
    fixed: items.filter((item) => /^- \[[ xX]\] Fixed: /.test(item)).map((item) => item.trim()),
  };
}

/** A box in the document or in a quote was ticked by its author, and is nobody's answer. */
export function countTicks(body: string): number {
  return (
    body
      .split(BOUNDARY)
      .at(-1)
      ?.match(/^[-*] \[x\]/gim)?.length ?? 0
  );
}

function readEntry(item: string): Entry | undefined {
  const [head = "", ...rest] = item.split("\n");
  const [, box, severity, title = "", id, sensitive] = HEAD.exec(head) ?? [];
  const [, , file, line, url, , quote = "", detail = ""] = BODY.exec(rest.join("\n").replace(/^ {2}/gm, "")) ?? [];
  if (!id || !file) return undefined;
  return {
    ...{ id, title, url, quote },
    severity: severity as Severity,
    file: file.replaceAll("\u200b", ""),
    line: Number(line),
    detail: detail.trim(),
    sensitive: sensitive !== undefined,
    ticked: box !== " ",
  };
}

function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
