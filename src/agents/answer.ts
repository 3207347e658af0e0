import * as z from "zod";
import { parseJson } from "./adapter.ts";
import type { AgentEnd } from "./agent.ts";

const objectSchema = z.record(z.string(), z.unknown());

/** Where something that is meant as an object begins, well formed or not. Other braces are prose. */
const OPENING = /\{(?=\s*(?:["']|\w+\s*:|$))|\[(?=\s*\{)|(?<=(?:^|\n)[ \t]{0,8})\{(?=\}?[ \t]*(?:\r?\n|$))/g;
/** An object at the start of a line, in a place where JSON could not have a nested value. */
const FRESH_START = /[^\s:,[]\s*\n(?=\{)/g;
/** Each unclosed object costs a scan to the end of the text. */
const MOST_UNCLOSED = 50;

/**
 * The last JSON object in the text. When that one is cut off or malformed there is no answer:
 * an earlier or a nested object may say the opposite.
 */
export function lastJsonObject(text: string): Record<string, unknown> | undefined {
  let last = "";
  let unclosed = 0;
  for (let opening = find(OPENING, text, 0); opening; ) {
    let next = closingOf(text, opening.index);
    last = next === undefined ? "" : text.slice(opening.index, next);
    if (next === undefined) {
      const fresh = find(FRESH_START, text, opening.index);
      if (!fresh || ++unclosed > MOST_UNCLOSED) return undefined;
      next = fresh.index + fresh[0].length;
    }
    opening = find(OPENING, text, next);
  }
  return parseJson(objectSchema, last);
}

export function answerIn(text: string): AgentEnd {
  const answer = lastJsonObject(text);
  if (answer) return { end: "answered", answer };
  const said = text.trim().slice(-300);
  return { end: "no-answer", detail: said ? `The agent gave no whole JSON object: ${said}` : "The agent said nothing" };
}

function find(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  const search = new RegExp(pattern);
  search.lastIndex = from;
  return search.exec(text);
}

/** The index just past the bracket that closes the one at `start`. */
function closingOf(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (inString) at += char === "\\" ? 1 : 0;
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
  }
  return undefined;
}
