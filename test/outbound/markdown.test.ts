import fc from "fast-check";
import { expect, it } from "vitest";
import { readMarker, writeMarker } from "../../src/model/marker.ts";
import { codeBlock, codeSpan, fitBody, fitTitle, inert, inertLine, tableCell } from "../../src/outbound/markdown.ts";
import { splitFences } from "../../src/outbound/markdown-syntax.ts";

const MARKER = { task: "lint", job: "1" };
const FORGED = writeMarker({ task: "forged", job: "2" });
const shown = (text: string) => text.replaceAll("\u200b", "·");
const PARTS = [
  "`",
  "```",
  "~~~",
  "\n",
  "\n\n",
  " ",
  "    ",
  "> ",
  "- ",
  "\\",
  "|",
  "-|-",
  "@bob",
  "fixes #1",
  "<b>",
  "![a](b)",
  "a",
  "\x1b[0m",
  FORGED,
];
const hostile = fc.string({ unit: fc.constantFrom(...PARTS), maxLength: 30 });

it.each([
  ["cc @bob, @org/team", "cc @·bob, @·org/team"],
  ["Fixes #12, GH-3 and a/b#4", "Fi·xes #·12, GH·-3 and a/b#·4"],
  ["closes: https://example.com/a/b/issues/5", "clo·ses: https://example.com/a/b/issues/·5"],
  ["`resolved #1`", "`re·solved #1`"],
  ["<img src=x> <!-- a --> &#64;bob", "<·img src=x> <·!-- a --> &·#·64;bob"],
  ["![a](https://example.com/a.png)\n[a]: b", "![a]·(https://example.com/a.png)\n[a]·: b"],
  ["`a\n@bob`", "\\`a\n@·bob\\`"],
  ["\\`@bob`", "\\`@·bob\\`"],
  ["https://example.com/`@bob`", "https://example.com/ `@bob`"],
  ["a|b\n-|-\n`a|@bob`", "a|b\n-|-\n`a\\|@bob`"],
  ["- a\n  ```js\n  @bob", "- a\n```js\n@bob\n```\n"],
  ["> ~~~\n@bob", "> ~·~~\n@·bob"],
  ["/approve\n[skip ci]", "/·approve\n[·skip ci]"],
])("defuses %j", (text, expected) => expect(shown(inert(text))).toBe(expected));

it.each([
  "Use `@types/node`, `Map<string, T>` and `a || b` in node_modules/@scope/a/b.ts#L3.",
  "Mail a@example.com if 1 < 2 && **this** fixes the parser.\n\n- one\n- two",
  "Try:\n```ts\n@Get() f<T>() {} // #1\n```\nSee https://example.com/a?b=1&c=2",
])("keeps %j as it is", (text) => expect(inert(text)).toBe(text));

it("leaves no marker, closing keyword or open fence in any text", () => {
  const property = fc.property(hostile, (text) => {
    for (const written of [inert, inertLine, codeSpan, codeBlock, tableCell].map((write) => write(text))) {
      expect(readMarker(written)).toBeUndefined();
      expect(written).not.toMatch(/(?<![a-z])fixes #1/);
    }
    expect(splitFences(inert(text)).filter(({ fence }) => fence && !fence.closed)).toEqual([]);
    expect(tableCell(text)).not.toMatch(/\n|(?<!\\)\|/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it("wraps code in more backticks than it holds", () => {
  expect(codeSpan("`a`\nb")).toBe("`` `a` b ``");
  expect(codeBlock("```\na\n", "mermaid")).toBe("````\n```\na\n````");
});

it("cuts a title without opening a span, a character or a reference", () => {
  expect(fitTitle(" a\nb ")).toBe("a b");
  expect(fitTitle(`a \`@bob ${"b".repeat(300)}\``)).toMatch(/^a `@bob b{245}…`$/);
  expect(fitTitle(`a${"😀".repeat(200)}`)).toMatch(/^a(😀)+…$/u);
  expect(fitTitle(`${"a".repeat(250)} #12345`)).toMatch(/a …$/);
});

it("keeps the marker last and outside any fence, however long the body", () => {
  const property = fc.property(hostile, fc.constantFrom(1, 2000, 9000), (text, times) => {
    const body = fitBody(text.repeat(times), MARKER);
    expect(body.length).toBeLessThanOrEqual(65_536);
    expect(readMarker(body)).toEqual(MARKER);
    expect(splitFences(body).at(-1)?.fence).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
  expect(fitBody("Fixes #1", MARKER)).toBe(`Fixes #1\n\n${writeMarker(MARKER)}`);
});

it.each(["`", "` ", "\\", " ", "fix ", "<!--", "www.", "\x1b]", "\x1b[0", "&a", "```\n", "@"])(
  "copes with a flood of %j",
  (part) => {
    const body = fitBody(inert(`${part.repeat(100_000)}a`), MARKER);
    expect(body.length).toBeLessThanOrEqual(65_536);
  },
);
