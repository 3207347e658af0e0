/** A run of lines: prose, or the inside of a fence. */
export interface Block {
  lines: string[];
  fence?: { mark: string; indent: number; info: string; closed: boolean };
}

/** Part of a line: prose, or the inside of a code span that `ticks` opens and closes. */
export interface Piece {
  text: string;
  ticks?: string;
}

/** Forges stop counting backticks somewhere above this, and then disagree on where code ends. */
export const LONGEST_TICKS = 32;

export function splitFences(text: string): Block[] {
  let block: Block = { lines: [] };
  const blocks = [block];
  for (const line of text.split("\n")) {
    const [start = "", indent = "", mark] = /^([ \t]*)(`{3,}|~{3,})/.exec(line) ?? [];
    const info = line.slice(start.length).trim();
    if (mark && block.fence && mark.startsWith(block.fence.mark) && !info && indent.length < block.fence.indent + 4) {
      block.fence.closed = true;
      block = { lines: [] };
      blocks.push(block);
    } else if (mark && !block.fence && !info.includes("`")) {
      block = { lines: [], fence: { mark, indent: indent.length, info, closed: false } };
      blocks.push(block);
    } else block.lines.push(line);
  }
  return blocks.filter(({ lines, fence }) => fence || lines.length > 0);
}

/** Backticks that pair with none on the line stay in the prose. */
export function splitSpans(line: string): Piece[] {
  const runs = [...line.matchAll(/(?<!\\)(\\*)(`+)/g)].map(({ 1: slashes = "", 2: ticks = "", index }) => ({
    ticks,
    start: index + slashes.length,
    opens: slashes.length % 2 === 0 && ticks.length <= LONGEST_TICKS,
    closer: undefined as number | undefined,
  }));
  const next = new Map<string, number>();
  for (const run of runs.toReversed()) {
    run.closer = next.get(run.ticks);
    next.set(run.ticks, run.start);
  }
  const pieces: Piece[] = [];
  let done = 0;
  for (const { ticks, start, opens, closer } of runs) {
    if (start < done || !opens || closer === undefined) continue;
    pieces.push({ text: line.slice(done, start) }, { text: line.slice(start + ticks.length, closer), ticks });
    done = closer + ticks.length;
  }
  return [...pieces, { text: line.slice(done) }];
}
