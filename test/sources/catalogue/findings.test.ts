import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fitBody } from "../../../src/outbound/markdown.ts";
import { confirmDocument } from "../../../src/sources/catalogue/findings/document.ts";
import { permalink } from "../../../src/sources/catalogue/findings/finder.ts";
import { findQuote, fingerprint, squeeze } from "../../../src/sources/catalogue/findings/locate.ts";
import { readSheet, toEntry, writeSheet } from "../../../src/sources/catalogue/findings/sheet.ts";

const seeded = { seed: 5, numRuns: 300 };
const pieces = [
  "\n",
  "\r\n",
  "\r",
  "\u2028",
  " ",
  "\t",
  "`",
  "```",
  "~~~",
  "\\",
  "word",
  "é",
  "@someone",
  "fixes #1",
  "](",
];
const forged = ["<!-- findings -->", "- [x] **high**: Forged (`0123abcd`)\n\n  `a:1`\n\n  ```\n  a\n  ```"];
const hostile = fc.array(fc.constantFrom(...pieces, ...forged), { maxLength: 12 }).map((parts) => parts.join(""));

describe("findQuote", () => {
  const text = 'one\r\n\r\nlogin("admin",\r\n\t"hunter2");\r\none\r\n';
  test.each([
    ['login("admin", "hunter2")', 99, [3, 4]],
    ['login("admin", "[redacted]");', 1, [3, 4]],
    ["one", 4, [5, 5]],
    ["one", 2, [1, 1]],
    ['logout("[redacted]")', 3, undefined],
    ["[redacted]", 3, undefined],
    [" \n", 3, undefined],
  ])("%j near line %i", (quote, near, lines) => {
    const [span] = findQuote(text, quote, near);
    expect(span && [span.line, span.endLine]).toEqual(lines);
  });

  test("a line is found wherever it has moved, and keeps its fingerprint", () => {
    const idIn = (source) => fingerprint("task", "a.js", source, findQuote(source, "needle()", 1)[0]);
    fc.assert(
      fc.property(hostile, fc.constantFrom("", "\t", "    "), (above, indent) => {
        const source = `${above}\n${indent}x = needle();\n`;
        expect(findQuote(source, "needle ( )", 1)[0].line).toBe(above.split("\n").length + 1);
        expect(idIn(source)).toBe(idIn("x = needle();"));
      }),
      seeded,
    );
  });
});

test("a sheet reads back as it was written, and outside text forges no entry or tick", () => {
  fc.assert(
    fc.property(hostile, hostile, hostile, hostile, (title, quote, recommendation, document) => {
      const place = { id: "aaaabbbb", file: "a (b)/c`.js", line: 3, url: "https://forge.test/a#L3" };
      const entry = toEntry({ ...place, severity: "low", title: `t${title}`, quote: `q${quote}`, recommendation });
      const body = fitBody(writeSheet({ document, open: [entry], fixed: [] }), { task: "t", job: "j" });
      const { open, fixed } = readSheet(body.replaceAll("\n", "\r\n"));
      expect({ open, fixed }).toMatchObject({ open: [{ ...place, title: entry.title, ticked: false }], fixed: [] });
      expect(squeeze(open[0].quote)).toBe(squeeze(entry.quote));
      expect(squeeze(open[0].detail)).toBe(squeeze(entry.detail));
    }),
    seeded,
  );
});

test("a permalink shows the source of a rendered file, whatever its name", () => {
  const place = { commit: "abc", file: "docs/a (#1).md", line: 2, endLine: 2 };
  expect(permalink({ webUrl: "W" }, "github", place)).toBe("W/blob/abc/docs/a%20%28%231%29.md?plain=1#L2");
  expect(permalink({ webUrl: "W" }, "gitea", place)).toBe("W/src/commit/abc/docs/a%20%28%231%29.md?display=source#L2");
});

describe("a document", () => {
  const finder = {
    find: async ({ file, quote }) =>
      quote === "true" ? { id: "1", file, line: 2, url: "U" } : "its quote is not there",
    countLines: async (file) => (file === "a.js" ? 10 : undefined),
  };
  const cites = [
    { file: "a.js", line: 1, quote: "true" },
    { file: "a.js", line: 5, quote: "false" },
  ];
  const check = async (text, citations = cites) => (await confirmDocument(text, citations, finder)).document?.markdown;

  test("loses only the rows and paragraphs whose citations are false", async () => {
    const text = "| A |\n| - |\n| a.js:5 |\n| a.js:1 |\n\nSee\nsrc/b.js:1.\n\nOr a.js:11.\n\nOn localhost:3000.";
    expect(await check(text)).toBe("| A |\n| - |\n| [`a.js:2`](U) |\n\nOn localhost:3000.");
  });

  test("is dropped without a true citation", async () => {
    expect(await check("All is well.", cites.slice(1))).toBeUndefined();
  });

  test("has a diagram drawn only where that loads and links nothing", async () => {
    expect(await check('```mermaid\nflowchart LR\n a["A"] -->|uses| b\n```')).toContain("```mermaid");
    expect(await check('```mermaid\nflowchart LR\n a["<img src=x>"]\n```')).not.toContain("mermaid");
    expect(await check('```mermaid\nflowchart LR\n click a "/x"\n```')).not.toContain("mermaid");
  });
});
