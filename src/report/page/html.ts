import { escapeHtml, safeUrl } from "../text.ts";
import type { Block, Chart, Page, Words } from "./blocks.ts";
import { drawChart } from "./chart.ts";
import { STYLE } from "./style.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'";
/** A cell this short is kept on one line. */
const SHORT_CELL = 28;

/** One file that loads nothing and runs nothing. */
export function pageAsHtml({ verdict, tone, subject, blocks }: Page): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${escapeHtml(subject)}</title>
<style>${STYLE}</style>
</head>
<body>
<header class="${tone}"><h1>${escapeHtml(verdict)}</h1><p class="muted">${escapeHtml(subject)}</p></header>
<main>
${writeAll(blocks, 2)}
</main>
</body>
</html>
`;
}

function writeAll(blocks: readonly Block[], level: number): string {
  return blocks.map((block) => write(block, level)).join("\n");
}

function write(block: Block, level: number): string {
  switch (block.kind) {
    case "text":
      return `<p${block.muted ? ' class="muted"' : ""}>${words(block.text)}</p>`;
    case "list":
      return `<ul>${block.items.map((item) => `<li>${words(item)}</li>`).join("")}</ul>`;
    case "table": {
      const head = block.head.map((name) => `<th>${escapeHtml(name)}</th>`).join("");
      const rows = block.rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`).join("\n");
      return `<table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table>`;
    }
    case "code": {
      const lines = block.code.trimEnd().split(/\r?\n/);
      return `<pre tabindex="0"><code>${lines.map((line) => codeLine(line, block.language === "diff")).join("")}</code></pre>`;
    }
    case "chart":
      return figure(block.chart);
    case "columns":
      return `<div class="columns">${writeAll(block.blocks, level)}</div>`;
    case "section": {
      const [title, body] = [escapeHtml(block.title), writeAll(block.blocks, level + 1)];
      if (block.folded) return `<details><summary>${title}</summary>${body}</details>`;
      return `<section class="${block.tone ?? ""}"><h${level}>${title}</h${level}>${body}</section>`;
    }
  }
}

function words(given: Words): string {
  if (typeof given === "string") return escapeHtml(given);
  const url = safeUrl(given.url);
  const text = given.tone ? `<b class="${given.tone}">${escapeHtml(given.text)}</b>` : escapeHtml(given.text);
  const lead = given.lead ? `<strong>${escapeHtml(given.lead)}</strong><br>` : "";
  return lead + (url ? `<a href="${escapeHtml(url)}">${text}</a>` : text);
}

function cell(given: Words): string {
  const isShort = (typeof given === "string" ? given : given.text).length <= SHORT_CELL;
  return `<td${isShort ? ' class="short"' : ""}>${words(given)}</td>`;
}

function codeLine(line: string, isDiff: boolean): string {
  const text = escapeHtml(line) || " ";
  if (isDiff && /^(diff |index |@@|\+\+\+ [b/]|--- [a/])/.test(line)) return `<span class="muted">${text}</span>`;
  const tag = (isDiff && { "+": "ins", "-": "del" }[line[0] ?? ""]) || "span";
  return `<${tag}>${text}</${tag}>`;
}

function figure(chart: Chart): string {
  const { title, labels, series } = chart;
  const legend = series.map(
    ({ name, colour }) => `<span><i style="background:var(--${colour})"></i>${escapeHtml(name)}</span>`,
  );
  const spoken = labels.map(
    (label, at) => `${label}: ${series.map(({ name, values }) => `${name} ${values[at]}`).join(", ")}`,
  );
  const drawing = `<div role="img" aria-label="${escapeHtml(spoken.join("; "))}">${drawChart(chart)}</div>`;
  return `<figure><h2>${escapeHtml(title)}</h2>${drawing}<figcaption>${legend.join(" ")}</figcaption></figure>`;
}
