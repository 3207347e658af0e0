import type { FileChange } from "../../model/change.ts";
import { type Block, splitFences } from "../../outbound/markdown-syntax.ts";
import { changedLines, type Fault, judgeEach, textOf } from "./rule.ts";
import { type Token, tokenize } from "./tokens.ts";

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;
const FREE_FORM = /\.(jsonc?|css|scss|less|go|rs|java|kts?|swift|cs|[ch](pp|c)?|php|dart|proto|toml|html|xml)$/;
const BY_LINE = /\.(rb|sh|bash|exs?)$/;
const INDENTED = /\.(pyi?|ya?ml)$/;
const EITHER_QUOTE = /\.([cm]?[jt]sx?|vue|svelte|pyi?|css|scss|less|html|xml|toml|ya?ml|dart)$/;
const PROSE = /\.(md|markdown|adoc)$/i;

/** Where a space between two tokens changes the meaning: `key: value` in YAML, `nav .item` in CSS. */
const SPACED: [file: RegExp, pair: RegExp][] = [
  [/\.ya?ml$/, /^[:-] /],
  [/\.(s?css|less)$/, /^[\w&%]+ [.#[:+-]|^[+-] \d/],
];

/** Tidying this many lines beside real work is not worth a refusal. */
const INCIDENTAL_LINES = 20;

export function mereReformatting(changes: readonly FileChange[]): Fault[] {
  const edited = changes.filter(({ status, binary }) => status === "modified" && !binary);
  const reformatted = new Set(edited.filter(isOnlyReformatted));
  const isNoise = reformatted.size === changes.length || changedLines([...reformatted]) > INCIDENTAL_LINES;
  return judgeEach(edited, (change) => {
    if (reformatted.has(change)) return isNoise ? "is only reformatted. Leave it as it was." : undefined;
    return isMostlyReformatted(change) ? "is mostly reformatted. Keep the real edits and undo the rest." : undefined;
  });
}

function isOnlyReformatted({ path, before, after }: FileChange): boolean {
  if (!before || !after || before.equals(after)) return false;
  return essence(path, textOf(before)) === essence(path, textOf(after));
}

/** Lines that were only indented do not count: wrapping code in a block is real work. */
function isMostlyReformatted({ path, addedLines, removedLines }: FileChange): boolean {
  if (Math.min(addedLines.length, removedLines.length) <= INCIDENTAL_LINES) return false;
  const verbatim = new Set(removedLines.map((line) => line.trimStart()));
  const alike = new Set(removedLines.map((line) => essence(path, line.trim())));
  const restyled = addedLines.filter(
    (line) => !verbatim.has(line.trimStart()) && alike.has(essence(path, line.trim())),
  );
  return restyled.length > Math.max(INCIDENTAL_LINES, addedLines.length / 2);
}

/** What is left of a file once everything that a formatter may change is taken out. */
function essence(path: string, raw: string): string {
  const lines = raw.replace(/^\ufeff/, "").split(/\r?\n/);
  const text = lines.map((line) => line.trimEnd()).join("\n");
  if (PROSE.test(path)) return splitFences(text).map(proseEssence).join("\0");
  // In a Makefile, and in a format that we do not know, any other space may matter.
  if (![SCRIPT, FREE_FORM, BY_LINE, INDENTED].some((kind) => kind.test(path)))
    return text.replace(/\n+/g, "\n").trimEnd();
  return words(path, tokenize(path, `\n${text}`)).join("\0");
}

function proseEssence({ lines, fence }: Block): string {
  const text = lines.join("\n");
  if (fence) return `${fence.info}\n${text}`;
  return text.replace(/-{3,}/g, "---").replaceAll("|", " | ").trim().split(/\s+/).join(" ");
}

function words(path: string, tokens: Token[]): string[] {
  const [isIndented, isByLine] = [INDENTED.test(path), BY_LINE.test(path)];
  const kept: string[] = [];
  const indents = [0];
  // In Python and Rust, `(a,)` is a tuple and `(a)` is not.
  const brackets: { needsComma: boolean }[] = [];
  for (const [index, { kind, text }] of tokens.entries()) {
    const [last = "", next, open] = [kept.at(-1), tokens[index + 1], brackets.at(-1)];
    if (kind === "comment") {
      for (const word of commentWords(path, text)) kept.push(`#${word}`);
    } else if (kind === "string") {
      kept.push(EITHER_QUOTE.test(path) && /^["']/.test(text) ? text.replace(/\\?["']/g, '"') : text);
    } else if (kind === "space") {
      if (!next || next.kind === "comment") continue;
      const indent = text.length - text.lastIndexOf("\n") - 1;
      if (!text.includes("\n")) {
        if (isByLine || SPACED.some(([file, pair]) => file.test(path) && pair.test(`${last} ${next.text}`)))
          kept.push(" ");
      } else if (isByLine) kept.push("\n");
      else if (isIndented && !open) kept.push(`\n${levelOf(indent, indents)}`);
    } else if (")]}".includes(text)) {
      if (last === "," && !open?.needsComma) kept.pop();
      brackets.pop();
      kept.push(text);
    } else {
      if (open && last === ",") open.needsComma = false;
      if ("([{".includes(text))
        brackets.push({ needsComma: text === "(" && /\.(pyi?|rs)$/.test(path) && !isCallee(last) });
      if (text !== ";" || last === "(" || !SCRIPT.test(path)) kept.push(text);
    }
  }
  return kept;
}

function isCallee(word: string): boolean {
  return /[\w!\])]$/.test(word) && !/^(in|return|yield|if|else|and|or|not|\n\d+)$/.test(word);
}

/** Rust's doc comments are Markdown and Go's directives are code, so their spacing counts. */
function commentWords(path: string, comment: string): string[] {
  if (/^\/\/[a-z]+:/.test(comment) || (path.endsWith(".rs") && /^\/\/[/!]/.test(comment))) return [comment];
  return comment
    .split(/\s+/)
    .map((word) => word.replace(/^[/*#]+/, ""))
    .filter(Boolean);
}

/** How deeply a line is nested, whatever the width of one step. */
function levelOf(width: number, indents: number[]): number {
  while ((indents.at(-1) ?? 0) > width) indents.pop();
  if (indents.at(-1) !== width) indents.push(width);
  return indents.length;
}
