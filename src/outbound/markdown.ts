import { type Marker, writeMarker } from "../model/marker.ts";
import { stripControls } from "./controls.ts";
import { LONGEST_TICKS, splitFences, splitSpans } from "./markdown-syntax.ts";

/** A zero-width space. Unlike an entity or a backslash, it is also unseen in a title, an email or a commit message. */
const BREAK = "\u200b";

/** Gitea's limit on titles and GitHub's on bodies: the lower of each pair. */
const TITLE_LIMIT = 255;
const BODY_LIMIT = 65_536;
const CUT_NOTE = "*Cut here to fit the forge's limit.*";

const MARKER_START = /<!(?=--\s*nightshift)/g;

/** What acts even inside code, since markers and commit messages are read as plain text. `BREAK` follows a match. */
const LIVE_ANYWHERE = anyOf(
  MARKER_START,
  /(?<![a-z])(?:clo(?=se[sd]?)|fi(?=x)|re(?=solve|open))(?=[a-z]{1,7}[\s:*_]+(?:[\w./-]{0,200}[#!]\d|gh-\d|https?:))/,
  /\[(?=(?:skip[ -](?:ci|actions)|(?:ci|actions) skip|no ci)\])/,
  new RegExp(`\`{${LONGEST_TICKS - 1}}(?=\`)`),
);

const LIVE_IN_PROSE = anyOf(
  // Mentions, but neither an email address nor a scope in a path.
  /(?<![a-z0-9]|\w\/)@(?=[\w\\-])|(?<=\w\/)@(?![\w.-]+\/)(?=\w)/,
  /#(?=\d)|(?<![a-z0-9])gh(?=\\?-\d)|!(?=\d)/,
  // HTML, and entities, which could spell any of the rest.
  /<(?=[^\s\u200b=])|&(?=#|\w+;)/,
  // Links, images and definitions. The address stays, in plain view.
  /\](?=[(:])/,
  /~(?=~~)/,
  // Commands to other bots, and trailers that credit a person.
  /^\/(?=[a-z-]+(?:\s|$))|^(?:co-authored|signed-off)(?=-by:)/,
);

/** Outside text as Markdown that notifies nobody, closes nothing, loads nothing and hides nothing. Scrub it first. */
export function inert(text: string): string {
  const blocks = splitFences(defuse(text));
  const written = blocks.map(({ lines, fence }) => {
    if (!fence) return lines.join("\n").split("\n\n").map(inertParagraph).join("\n\n");
    // At the margin, a fence is one to every parser, whatever list or quote came before.
    const indent = new RegExp(`^[ \\t]{0,${fence.indent}}`);
    return codeBlock(lines.map((line) => line.replace(indent, "")).join("\n"), fence.info);
  });
  // The caller may put words on the same line, before or after.
  return `${blocks[0]?.fence ? "\n" : ""}${written.join("\n")}${blocks.at(-1)?.fence ? "\n" : ""}`;
}

/** `inert` on one line, for a title or a list item. */
export function inertLine(text: string): string {
  return inertSpans(defuse(oneLine(text)), false);
}

export function tableCell(text: string): string {
  return escapePipes(inertLine(text));
}

export function codeSpan(text: string): string {
  const code = defuse(oneLine(text));
  const ticks = ticksAround(code, 1);
  const pad = /^`|`$|^$/.test(code) ? " " : "";
  return `${ticks}${pad}${code}${pad}${ticks}`;
}

/** It must start a line. */
export function codeBlock(text: string, language = ""): string {
  const code = defuse(text).replace(/\n$/, "");
  const ticks = ticksAround(code, 3);
  // Forges draw these rather than show them.
  const label = /^(?!mermaid|math|geojson|topojson|stl|suggestion)[\w+-]{1,20}$/i.test(language) ? language : "";
  return `${ticks}${label}\n${code}\n${ticks}`;
}

export function fitTitle(text: string): string {
  return cutLine(oneLine(text), TITLE_LIMIT);
}

/** The body within the forge's limit, with the marker last and outside any fence. */
export function fitBody(text: string, marker: Marker): string {
  // Half of another marker would swallow ours.
  const body = text.replace(MARKER_START, `$&${BREAK}`);
  const ending = `\n\n${writeMarker(marker)}`;
  const whole = closeFence(body.trimEnd()) + ending;
  if (whole.length <= BODY_LIMIT) return whole;
  const room = Math.max(0, BODY_LIMIT - ending.length - CUT_NOTE.length - "\n\n".length);
  return `${cutBody(body, room)}\n\n${CUT_NOTE}${ending}`;
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"), "gi");
}

function defuse(text: string): string {
  return stripControls(text).replace(LIVE_ANYWHERE, `$&${BREAK}`);
}

function oneLine(text: string): string {
  return stripControls(text)
    .replace(/\s+/g, (space) => (space.includes("\n") ? " " : space))
    .trim();
}

function inertParagraph(paragraph: string): string {
  const lines = paragraph.split("\n");
  const isTable = lines.some((line) => /^[\s>|:-]+$/.test(line) && line.includes("-"));
  return lines.map((line) => inertSpans(line, isTable)).join("\n");
}

function inertSpans(line: string, inTable: boolean): string {
  const written = splitSpans(line).map(({ text, ticks }, index, pieces) => {
    // A table is cut into cells before code is looked for.
    if (ticks) return `${ticks}${inTable ? escapePipes(text) : text}${ticks}`;
    // A bare address would swallow the backticks of a span that touches it.
    const touches = index < pieces.length - 1 && /:\/\/|www\./i.test(text.split(/[ \t]/).at(-1) ?? "");
    return inertProse(text) + (touches ? " " : "");
  });
  return written.join("");
}

function inertProse(text: string): string {
  return text
    .replace(/(?:https?:\/\/|www\.)[^ \t]+/gi, (url) =>
      url.replace(/\/(?:issues|pulls?|discussions)\/(?=\d)/gi, `$&${BREAK}`),
    )
    .replace(LIVE_IN_PROSE, `$&${BREAK}`)
    .replace(/\\.|`/g, (found) => (found === "`" ? "\\`" : found));
}

function escapePipes(text: string): string {
  return text.replace(/\\?\|/g, "\\|");
}

function ticksAround(code: string, least: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

function closeFence(text: string): string {
  const fence = splitFences(text).at(-1)?.fence;
  return fence && !fence.closed ? `${text}\n${" ".repeat(fence.indent)}${fence.mark}` : text;
}

function cutBody(body: string, room: number): string {
  const cutAt = (end: number): string => {
    if (end <= 0) return "";
    const start = body.lastIndexOf("\n", end - 1) + 1;
    const [line = ""] = body.slice(start).split("\n", 1);
    return closeFence(body.slice(0, start) + cutLine(line, end - start));
  };
  const cut = cutAt(room - 2 * LONGEST_TICKS);
  // A closing fence is never longer than the text that opened it.
  return cut.length <= room ? cut : cutAt(Math.floor(room / 2) - 1);
}

/** Never leaves a code span open, which would wake its content, nor turns `#123` into `#12`. */
function cutLine(line: string, limit: number): string {
  if (line.length <= limit) return line;
  let kept = "";
  for (const { text, ticks = "" } of splitSpans(line)) {
    const room = limit - kept.length - 2 * ticks.length - "…".length;
    if (room <= 0) break;
    if (text.length > room) {
      const part = text.slice(0, room).replace(/[\ud800-\udbff]$|[#@][\w-]{0,40}$/, "");
      return `${kept}${ticks}${part}…${ticks}`;
    }
    kept += `${ticks}${text}${ticks}`;
  }
  return limit > 0 ? `${kept}…` : "";
}
