const CONTEXT_LINES = 15;
const MAX_RANGES = 5;

/**
 * The parts of a large file that a prompt is about, with their line numbers: the lines that it cites, then those
 * with the rarest of its identifiers. For an agent that kept rereading the whole file.
 */
export function relevantRanges(path: string, content: string, prompt: string): string {
  const lines = content.split("\n");
  const name = path.split("/").at(-1) ?? path;
  const cited = prompt
    .split(name)
    .slice(1)
    .flatMap((after) => /^[:(\s]+(?:lines? )?(\d+)/.exec(after)?.[1] ?? [])
    .map((line) => Number(line) - 1);
  const mentioned = [...new Set(prompt.match(/\b[A-Za-z]+(?:[A-Z_\d]\w*)+\b|(?<=`)\w{3,}(?=[`(])/g))]
    .slice(-200)
    .map((word) => lines.flatMap((line, index) => (line.includes(word) ? [index] : [])))
    .filter((found) => found.length > 0)
    .sort((a, b) => a.length - b.length)
    .map(([first = 0]) => first);

  const centres: number[] = [];
  for (const line of [...cited.filter((index) => index < lines.length), ...mentioned, CONTEXT_LINES]) {
    if (centres.every((centre) => Math.abs(centre - line) > 2 * CONTEXT_LINES)) centres.push(line);
  }
  return centres
    .slice(0, MAX_RANGES)
    .sort((a, b) => a - b)
    .map((centre) => {
      const from = Math.max(0, centre - CONTEXT_LINES);
      const shown = lines
        .slice(from, centre + CONTEXT_LINES + 1)
        .map((line, index) => `${from + index + 1}: ${line.slice(0, 200)}`);
      return `${path}, lines ${from + 1}-${from + shown.length} of ${lines.length}:\n${shown.join("\n")}`;
    })
    .join("\n\n");
}
