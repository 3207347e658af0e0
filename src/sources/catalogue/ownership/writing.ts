import { codeSpan, inertLine } from "../../../outbound/markdown.ts";
import { type Holder, type Work, YEAR } from "./holdings.ts";

/** The cells must be inert already. */
export function table(heads: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const line = (cells: readonly (string | number)[]): string =>
    `| ${cells.map((cell) => String(cell).replace(/\\?\|/g, "\\|")).join(" | ")} |`;
  return [heads, heads.map(() => "---"), ...rows].map(line).join("\n");
}

export function areaLabel(name: string): string {
  return name === "*" ? "top-level files" : codeSpan(name);
}

/** Never rounds to all or nothing unless it is. */
export function percent(share: number): string {
  if (share < 0.005) return "<1%";
  return `${share === 1 ? 100 : Math.min(99, Math.round(share * 100))}%`;
}

export function withShare(holder: Holder | undefined): string {
  return holder ? `${inertLine(holder.person.name)} (${percent(holder.share)})` : "nobody";
}

export function day(at: number): string {
  // Git accepts dates that are out of range here.
  return new Date(at).toJSON()?.slice(0, 10) ?? "undated";
}

export function inPastYear(work: readonly Work[], now: number): Work[] {
  return work.filter(({ at }) => now - at <= YEAR);
}
