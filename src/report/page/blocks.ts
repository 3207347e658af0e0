import type { Tone } from "../outcomes.ts";

/** Plain text, with perhaps a link or a bold lead. Only the two writers turn it into markup, so only they escape. */
export type Words = string | { text: string; lead?: string; url?: string; tone?: Tone };

export interface Chart {
  title: string;
  labels: string[];
  /** Stacked. `colour` names one of the page's colours. */
  series: { name: string; colour: Tone | "owner" | "bot" | "expired"; values: number[] }[];
  unit: "percent" | "tokens" | "jobs";
}

export type Block =
  | { kind: "text"; text: Words; muted?: boolean }
  | { kind: "list"; items: Words[] }
  | { kind: "table"; head: string[]; rows: Words[][] }
  | { kind: "code"; code: string; language: "diff" | "" }
  | { kind: "chart"; chart: Chart }
  /** A `folded` one starts closed, where the format can do that. */
  | { kind: "section"; title: string; blocks: Block[]; tone?: Tone; folded?: boolean }
  /** Side by side where there is room. */
  | { kind: "columns"; blocks: Block[] };

export interface Page {
  verdict: string;
  tone: Tone;
  /** What the page is about. */
  subject: string;
  blocks: Block[];
}

type Maybe<Value> = Value | false | undefined | "";

export function present(...blocks: Maybe<Block>[]): Block[] {
  return blocks.filter((block): block is Block => Boolean(block));
}

/** Undefined when it would be empty. */
export function section(
  title: string,
  parts: Maybe<Block>[],
  look: { tone?: Tone; folded?: boolean } = {},
): Block | undefined {
  const blocks = present(...parts);
  return blocks.length > 0 ? { kind: "section", title, blocks, ...look } : undefined;
}

export function list(items: Words[]): Block | undefined {
  return items.length > 0 ? { kind: "list", items } : undefined;
}

export function table(head: string[], rows: Words[][]): Block | undefined {
  return rows.length > 0 ? { kind: "table", head, rows } : undefined;
}

export function text(words: Words, muted = false): Block {
  return { kind: "text", text: words, muted };
}
