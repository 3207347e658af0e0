import { readFileSync, statSync } from "node:fs";
import { Composer, type CST, Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser, visit } from "yaml";
import type { z } from "zod";
import { describeError, NightshiftError } from "../model/errors.ts";
import { explainIssue } from "./messages.ts";

const MAX_BYTES = 1024 * 1024;
const MAX_DEPTH = 32;
const MAX_ALIASES = 100;

/** A file that a person wrote, without its BOM. */
export function readTextFile(file: string): string {
  if (statSync(file).size > MAX_BYTES) throw badFile([`${file}: larger than the limit of 1 MB`]);
  return new TextDecoder().decode(readFileSync(file));
}

/** Reads YAML against a schema. A fault names the file, the line, the key and what was expected. */
export function parseYaml<Schema extends z.ZodType>(source: string, schema: Schema, file: string): z.output<Schema> {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line || 1}`;
  const composer = new Composer({
    merge: true,
    uniqueKeys: (a, b) => isScalar(a) && isScalar(b) && normalKey(a.value) === normalKey(b.value),
  });
  const documents = [...composer.compose(tokensOf(asTyped(source), lineCounter, at))];
  const [document = new Document(null), second] = documents.filter(
    ({ contents, errors }) => !isEmpty(contents) || errors.length > 0,
  );
  if (second) throw badFile([`${at(second.range[0])}: a second document starts here; remove the "---"`]);
  const [syntax] = document.errors;
  if (syntax) {
    const line = asTyped(source).split("\n")[lineCounter.linePos(syntax.pos[0]).line - 1] ?? "";
    throw badFile([`${at(syntax.pos[0])}: ${slipIn(line) ?? syntax.message}`]);
  }
  tidy(document, at);

  const parsed = schema.safeParse(toData(document, file), { error: explainIssue });
  if (parsed.success) return parsed.data;
  throw badFile(
    parsed.error.issues.map((issue) => {
      const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
      const key = path.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`)).join("");
      return `${at(offsetOf(document, path))}: ${key ? `${key.replace(/^\./, "")}: ` : ""}${issue.message}`;
    }),
  );
}

/** Two common slips, which the parser reports in its own terms. */
function slipIn(line: string): string | undefined {
  if (/^ *\t/.test(line)) return "this line is indented with a tab; use spaces";
  return /^[ -]*\w+: +\w[^#]*: /.test(line) ? 'a value with ": " in it needs quotes' : undefined;
}

/** Undoes what a copy from a web page or a chat adds: no-break spaces and a code fence. Line numbers stay. */
function asTyped(source: string): string {
  return source
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \u00a0-]+(\w+:\u00a0+)?|^\w+:\u00a0+/gm, (start) => start.replaceAll("\u00a0", " "))
    .replace(/^```\w* *$/gm, "");
}

/** Stops at the first level too many, since a deeper file could take minutes to read or overflow the stack. */
function* tokensOf(source: string, lines: LineCounter, at: (offset: number) => string): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(source)) {
    yield* parser.next(lexeme);
    // The document and the innermost value are on the stack too.
    if (parser.stack.length > MAX_DEPTH + 2)
      throw badFile([`${at(parser.offset)}: nested deeper than the limit of ${MAX_DEPTH} levels`]);
  }
  yield* parser.end();
}

function isEmpty(node: unknown): boolean {
  return node === null || (isScalar(node) && node.value === null);
}

function badFile(faults: string[]): NightshiftError {
  return new NightshiftError({ code: "bad-file", reach: "usage", cause: faults.slice(0, 10).join("\n"), remedy: "" });
}

/** Keys read in any letter case, except those that are paths. */
function normalKey(key: unknown): unknown {
  return typeof key === "string" && !key.includes("/") ? key.toLowerCase() : key;
}

/** An empty key or list entry reads as an absent one. */
function tidy(document: Document, at: (offset: number) => string): void {
  visit(document, {
    Alias(_, node) {
      if (node.resolve(document)) return;
      throw badFile([`${at(node.range?.[0] ?? 0)}: a value that starts with * needs quotes: "*${node.source}"`]);
    },
    Pair(_, pair) {
      if (isScalar(pair.key)) pair.key.value = normalKey(pair.key.value);
      return isEmpty(pair.value) ? visit.REMOVE : undefined;
    },
    Scalar: (key, node) => (typeof key === "number" && isEmpty(node) ? visit.REMOVE : undefined),
  });
}

function toData(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {};
  } catch (error) {
    throw badFile([`${file}: ${describeError(error)} (the limit is ${MAX_ALIASES} aliases)`]);
  }
}

/** Where the deepest part of the path that the file has begins. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const part of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part) : undefined;
    const start: unknown = isSeq(node) ? node.items[Number(part)] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
