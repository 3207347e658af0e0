import { createHash } from "node:crypto";
import { stripControls } from "../../../outbound/controls.ts";

export const REDACTED = "[redacted]";

/** Enough for a private key. */
const LONGEST_SECRET = 4000;

/** Where a quote is. `start` and `end` count only the characters that are compared. */
export interface Span {
  start: number;
  end: number;
  line: number;
  endLine: number;
}

/** Text without what agents, editors and our own Markdown change: white space and unseen characters. */
export function squeeze(text: string): string {
  return stripControls(text).replace(/[\s\u200b]+/g, "");
}

/** Every place where the quote is, the nearest to line `near` first. `[redacted]` in it stands for any short text. */
export function findQuote(text: string, quote: string, near: number): Span[] {
  const lines = text.split("\n").map(squeeze);
  const source = lines.join("");
  const ends: number[] = [];
  for (const line of lines) ends.push((ends.at(-1) ?? 0) + line.length);
  const wanted = squeeze(quote);
  if (!wanted) return [];
  const [first = wanted, ...others] = wanted.split(REDACTED).filter(Boolean);

  const spans: Span[] = [];
  let index = 0;
  for (let start = source.indexOf(first); start >= 0; start = source.indexOf(first, start + first.length)) {
    const end = endOfParts(source, others, start + first.length);
    if (end === undefined) continue;
    while ((ends[index] ?? Infinity) <= start) index++;
    let last = index;
    while ((ends[last] ?? Infinity) < end) last++;
    spans.push({ start, end, line: index + 1, endLine: last + 1 });
  }
  const distance = ({ line, endLine }: Span): number => Math.max(line - near, near - endLine, 0);
  return spans.sort((a, b) => distance(a) - distance(b));
}

function endOfParts(source: string, parts: readonly string[], from: number): number | undefined {
  let end = from;
  for (const part of parts) {
    const gap = source.slice(end, end + LONGEST_SECRET + part.length).indexOf(part);
    if (gap < 0) return undefined;
    end += gap + part.length;
  }
  return end;
}

/** Made from the longest quoted line of the file, so neither its number nor the agent's wording matters. */
export function fingerprint(task: string, file: string, text: string, { line, endLine }: Span): string {
  const [anchor] = text
    .split("\n", endLine)
    .slice(line - 1)
    .map(squeeze)
    .sort((a, b) => b.length - a.length);
  return createHash("sha256").update(`${task}\0${file}\0${anchor}`).digest("hex").slice(0, 8);
}
