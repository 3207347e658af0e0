import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Offer } from "../../forge/forge.ts";
import { markdownLine } from "../brief/formats.ts";
import { localDate } from "../calendar.ts";
import { repoLabel, safeUrl, shortLine } from "../text.ts";

const HEADING = "## Nightshift PRs";
/** Without it, lines that another program appends would look like ours. */
const END = "<!-- end of Nightshift PRs -->";
const TRIES = 5;

/** The file is read as Latin-1, which keeps every byte of the others' text, whatever its encoding. */
const FENCE_OR_HEADING = /^(```|~~~)[\s\S]*?^\1|(?<=^|^\xef\xbb\xbf)## Nightshift PRs[ \t]*$/gm;
const UP_TO_END = new RegExp(`^.*\\r?\\n(?:(?!#{1,6} ).*\\r?\\n)*?${END} *`);
/** For a section whose end mark was lost. */
const UP_TO_END_OF_LIST = /^.*(?:(?:\r?\n)+[-*] .*(?:\r?\n[-*] .*)*)?/;

/** `place` is a folder, or a path with `YYYY-MM-DD` in it. */
export function dailyFile(place: string, now: number): string {
  const pattern = /YYYY-MM-DD|\.md$/i.test(place) ? place : join(place, "YYYY-MM-DD.md");
  return pattern.replace(/YYYY-MM-DD/gi, localDate(now));
}

export function dailySection(open: readonly Offer[]): string {
  const lines = open
    .toSorted((a, b) => a.repo.localeCompare(b.repo) || a.createdAt - b.createdAt)
    .map(({ repo, kind, title, url, createdAt }) => {
      const text = `${repoLabel(repo)}: ${shortLine(title, 160)} (${kind === "pr" ? "PR" : "issue"}, ${localDate(createdAt)})`;
      return `- ${markdownLine({ text, url: safeUrl(url) })}`;
    });
  return [HEADING, "", ...(lines.length > 0 ? lines : ["Nothing is open."]), "", END].join("\n");
}

/**
 * Replaces our section, or adds it. Other programs may have the file open, or append at this instant, so it is never
 * renamed over or cut short: it grows by an append, and a section that shrinks is padded with spaces.
 */
export function writeSection(file: string, section: string): void {
  mkdirSync(dirname(file), { recursive: true });
  const read = (): string => (existsSync(file) ? readFileSync(file, "latin1") : "");
  for (let tries = 0; tries < TRIES; tries++) {
    const before = read();
    const newline = before.includes("\r\n") ? "\r\n" : "\n";
    const ours = Buffer.from(section.replaceAll("\n", newline)).toString("latin1");
    const place = findSection(before);
    if (!place) {
      const gap = before === "" || /\n\r?\n$/.test(before) ? 0 : before.endsWith("\n") ? 1 : 2;
      appendFileSync(file, newline.repeat(gap) + ours + newline, "latin1");
      return;
    }

    const { start, end } = place;
    if (before.slice(start, end).trimEnd() === ours) return;
    // Taking the room first also means that a full disk spoils nothing.
    const room = " ".repeat(Math.max(0, ours.length - (end - start)));
    appendFileSync(file, room);
    const grown = read();
    const roomAt = grown.indexOf(room, before.length);
    if (!grown.startsWith(before) || roomAt < 0) continue;
    const moved = room ? grown.slice(end, roomAt) : "";
    writeFileSync(file, before.slice(0, start) + ours.padEnd(end - start) + moved, { encoding: "latin1", flag: "r+" });
    return;
  }
  throw new Error(`another program keeps rewriting ${file}`);
}

function findSection(text: string): { start: number; end: number } | undefined {
  const start = [...text.matchAll(FENCE_OR_HEADING)].find(([, fence]) => !fence)?.index;
  if (start === undefined) return undefined;
  const [section = ""] = UP_TO_END.exec(text.slice(start)) ?? UP_TO_END_OF_LIST.exec(text.slice(start)) ?? [];
  return { start, end: start + section.length };
}
