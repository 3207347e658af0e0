import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { FileRead } from "./adapter.ts";

const LARGE_BYTES = 16_000;
/** A second look at fewer lines than this is ordinary work, unless they are the very same lines. */
const LONG_READ = 200;
const MOST_REPEATS = 3;

interface Seen {
  version: string;
  reads: FileRead[];
  repeats: number;
}

/** Spots an agent that goes round in circles on one large file. An edit, or lines not seen before, is progress. */
export class Rereading {
  private readonly files = new Map<string, Seen>();
  private readonly checkout: string;

  constructor(checkout: string) {
    this.checkout = checkout;
  }

  /** The edit may have failed, so the file itself counts as progress only once it has changed on disk. */
  edited(path: string): void {
    this.progress(this.inCheckout(path));
  }

  /** The file's path in the checkout, once it has been reread too often. */
  note(read: FileRead): string | undefined {
    const path = this.inCheckout(read.path);
    const stats = path.startsWith("../") ? undefined : statOf(resolve(this.checkout, path));
    if (!stats) return undefined;

    const version = `${stats.size} ${stats.mtimeMs}`;
    const known = this.files.get(path);
    const seen = known?.version === version ? known : { version, reads: [], repeats: 0 };
    this.files.set(path, seen);

    const before = seen.reads.filter(({ from, to }) => from <= read.from && to >= read.to);
    const same = before.some(({ from, to }) => from === read.from && to === read.to);
    if (!same) seen.reads.push(read);
    if (before.length === 0) this.progress();
    else if (stats.size >= LARGE_BYTES && (same || read.to - read.from >= LONG_READ)) seen.repeats++;
    return seen.repeats >= MOST_REPEATS ? path : undefined;
  }

  private progress(except?: string): void {
    for (const [path, seen] of this.files) if (path !== except) seen.repeats = 0;
  }

  private inCheckout(path: string): string {
    return relative(this.checkout, resolve(this.checkout, path));
  }
}

/** The model chose the path, so any failure only means that it is no file. */
function statOf(path: string): { size: number; mtimeMs: number } | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function fileRead(path: string, from = 1, lines = Number.POSITIVE_INFINITY): FileRead {
  return { path, from, to: from + lines - 1 };
}

/** The files that a shell command prints with `cat`, `nl`, `head` or `sed -n`. A search is not a read. */
export function shellReads(command: string): FileRead[] {
  const script = /^\S*sh -l?c (['"])(.*)\1$/s.exec(command)?.[2] ?? command;
  return script.split(/&&|\|\||[;\n]/).flatMap((pipeline) => {
    if (pipeline.replace(/2>\S+/g, "").includes(">")) return [];
    const stages = pipeline.split("|").map(wordsOf);
    if (!stages.every(([program]) => /^(cat|nl|head|sed)$/.test(program ?? ""))) return [];
    const range = stages.map(rangeOf).find(Boolean);
    if (!range && stages.some(([program]) => program === "sed")) return [];
    const paths = stages[0]?.slice(1).filter((word) => !/^(-|\d+(,[\d$]+p)?$)/.test(word)) ?? [];
    return paths.map((path) => ({ ...fileRead(path), ...range }));
  });
}

function wordsOf(stage: string): string[] {
  return [...stage.matchAll(/'([^']*)'|"([^"]*)"|(\S+)/g)].map((match) => match[1] ?? match[2] ?? match[0]);
}

function rangeOf([program, ...words]: string[]): { from: number; to: number } | undefined {
  const args = words.join(" ");
  if (program === "head") return { from: 1, to: Number(/-n? ?(\d+)/.exec(args)?.[1] ?? 10) };
  const [, from, to] = (program === "sed" && /(\d+),(\d+|\$)p/.exec(args)) || [];
  return from ? { from: Number(from), to: Number(to) || Number.POSITIVE_INFINITY } : undefined;
}
