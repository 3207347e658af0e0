const MAX_LINES = 40;
const MAX_LINE_LENGTH = 200;

/** One line of bounded length, so that a path or a subject cannot pose as another line of the prompt. */
export function clip(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH - 1)}…` : line;
}

export function asEvidence(heading: string, lines: readonly string[]): string {
  if (lines.length === 0) return "";
  const rest = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
  return [`${heading}:`, ...lines.slice(0, MAX_LINES).map(clip), ...rest].join("\n");
}
