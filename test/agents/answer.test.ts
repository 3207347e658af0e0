import fc from "fast-check";
import { expect, test } from "vitest";
import { lastJsonObject } from "../../src/agents/answer.ts";

test.each([
  ["alone", '{"a":1}'],
  ["amid prose", 'Here it is: {"a": 1}. That\'s all, "really.'],
  ["fenced, with CRLF", 'Result:\r\n```json\r\n{\r\n  "a": 1\r\n}\r\n```\r\nDone.'],
  ["after a draft", '{"a": 0}\nOn second thought:\n{"a": 1}'],
  ["after code", 'function f() {\n  return { b: "}" };\n}\n{"a": 1}'],
  ["after a stray brace", 'I removed a { from the file. {"a": 1}'],
  ["before braces in prose", '{"a": 1}\nIt now returns {} for {name}.'],
  ["after a log line that was cut short", 'read {"name": "pk...\n{"a": 1}'],
  ["after a byte-order mark and colours", '\uFEFF\x1b[32m{"a": 1}\x1b[0m'],
])("finds the answer %s", (_, text) => {
  expect(lastJsonObject(text)).toEqual({ a: 1 });
});

test.each([
  ["prose", "Looks good to me."],
  ["a cut-off object after a whole one", '{"passed": true}\n{"passed": false, "feedback": "The'],
  ["a cut-off object that holds a whole one", '{"passed": false, "before":\n{"passed": true}\nKilled'],
  ["an object cut off at its brace", '{"passed": true}\n{\nKilled'],
  ["a malformed object that holds a whole one", '{passed: false, "before": {"passed": true}}'],
  ["a malformed object after a whole one", '{"passed": true}\n{"passed": false,}'],
  ["a raw newline in a string", '{"passed": false, "feedback": "it prints\n{"passed": true}\n"}'],
  ["a list", '[{"passed": false}, {"passed": true}]'],
])("finds none in %s", (_, text) => {
  expect(lastJsonObject(text)).toBeUndefined();
});

const printed = fc
  .tuple(
    fc.dictionary(
      fc.string().filter((key) => key !== "__proto__"),
      fc.jsonValue({ maxDepth: 3 }),
      { minKeys: 1 },
    ),
    fc.constantFrom(0, 2, "\t"),
  )
  .map(([object, indent]) => JSON.stringify(object, null, indent));
const prose = fc.stringMatching(/^[a-z "'.,:}\]\n]*$/);

test("the last whole object is found, whatever prose is around it", () => {
  const property = fc.property(prose, printed, printed, prose, (before, draft, answer, after) => {
    expect(lastJsonObject(`${before}${draft}${before}${answer}${after}`)).toEqual(JSON.parse(answer));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("an object that is cut off anywhere gives no answer", () => {
  const property = fc.property(printed, printed, (draft, answer) => {
    for (let end = 1; end < answer.length; end++) {
      expect(lastJsonObject(`${draft}\n${answer.slice(0, end)}\n`)).toBeUndefined();
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each(['{"a" 1\n', "{", "[ ", "\n", " ", '{"a":1}'])("copes with two megabytes of %j", (piece) => {
  expect(lastJsonObject(`${piece.repeat(2e6 / piece.length)}{"a`)).toBeUndefined();
  expect(lastJsonObject(`{"a" ${piece.repeat(2e6 / piece.length)}x`)).toBeUndefined();
});
