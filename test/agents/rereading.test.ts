import { expect, test } from "vitest";
import { Rereading, shellReads } from "../../src/agents/rereading.ts";
import { tempDir, writeFiles } from "../support/temp.ts";

const LARGE = "a line of a large file\n".repeat(3000);
const times = (count: number, ...commands: string[]) => Array.from({ length: count }, () => commands).flat();

function spotted(commands: string[]) {
  const checkout = tempDir();
  writeFiles(checkout, { "big.ts": LARGE, "my big.ts": LARGE, "small.ts": "x\n" });
  const rereading = new Rereading(checkout);
  return commands
    .flatMap((command, index) => {
      if (command === "EDIT") writeFiles(checkout, { "big.ts": LARGE + "x".repeat(index) });
      return shellReads(command).map((read) => rereading.note(read));
    })
    .find(Boolean);
}

test.each([
  ["big.ts", times(4, "cat big.ts")],
  ["my big.ts", times(4, "cat -n './my big.ts' 2>/dev/null")],
  ["big.ts", times(4, `/bin/bash -c "nl -ba big.ts | sed -n '10,40p'"`)],
  ["big.ts", times(4, "cat small.ts && head -n 500 big.ts")],
  ["big.ts", ["cat big.ts", "sed -n 1,400p big.ts", "sed -n 2,500p big.ts", "sed -n '300,$p' big.ts"]],
])("spots the rereading of %s in %j", (path, commands) => {
  expect(spotted(commands)).toBe(path);
});

test.each([
  ["paging", [1, 2, 3, 4, 5, 6].map((page) => `sed -n '${page}00,${page + 3}00p' big.ts`)],
  ["short second looks", ["cat big.ts", ...[1, 2, 3, 4, 5].map((at) => `sed -n ${at}00,${at}30p big.ts`)]],
  ["reading between edits", times(6, "cat big.ts", "EDIT")],
  ["a small file", times(9, "cat small.ts")],
  ["searching", times(9, "cat big.ts | grep line", "sed -i s/a/b/ big.ts", "cat big.ts > copy")],
  ["what is no file", times(9, "cat missing big.ts/x \0")],
])("leaves %s alone", (_, commands) => {
  expect(spotted(commands)).toBeUndefined();
});
