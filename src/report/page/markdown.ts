import { codeBlock, inertLine, tableCell } from "../../outbound/markdown.ts";
import { safeUrl } from "../text.ts";
import type { Block, Page, Words } from "./blocks.ts";

export function pageAsMarkdown({ verdict, subject, blocks }: Page): string {
  return `# ${inertLine(verdict)}\n\n${words(subject)}\n\n${writeAll(blocks, 2)}\n`;
}

function writeAll(blocks: readonly Block[], level: number): string {
  return blocks.map((block) => write(block, level)).join("\n\n");
}

function write(block: Block, level: number): string {
  switch (block.kind) {
    case "text":
      return words(block.text);
    case "list":
      return block.items.map((item) => `- ${words(item)}`).join("\n");
    case "table": {
      const rows = [block.head, block.head.map(() => "---"), ...block.rows];
      return rows.map((row) => `| ${row.map((cell) => words(cell, tableCell)).join(" | ")} |`).join("\n");
    }
    case "code":
      return codeBlock(block.code, block.language);
    case "chart": {
      const { title, labels, series } = block.chart;
      const rows = labels.map((label, at) => [label, ...series.map(({ values }) => String(values[at]))]);
      const blocks: Block[] = [{ kind: "table", head: ["", ...series.map(({ name }) => name)], rows }];
      return write({ kind: "section", title, blocks }, level);
    }
    case "columns":
      return writeAll(block.blocks, level);
    case "section":
      return `${"#".repeat(level)} ${inertLine(block.title)}\n\n${writeAll(block.blocks, level + 1)}`;
  }
}

/** At the start of a line, outside text must not pass for one of our headings. */
function paragraph(text: string): string {
  return inertLine(text).replace(/^[#>]/, "\\$&");
}

function words(given: Words, makeInert = paragraph): string {
  if (typeof given === "string") return makeInert(given);
  const url = safeUrl(given.url)?.replaceAll("|", "%7C");
  const text = makeInert(given.lead ? `${given.lead}: ${given.text}` : given.text);
  return url ? `${text} <${url}>` : text;
}
