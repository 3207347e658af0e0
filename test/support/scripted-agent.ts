import { writeFileSync } from "node:fs";
import { join } from "node:path";

const DEFAULTS = {
  plan: 'answer({ steps: ["Mend it"], files: ["sum.js"], description: "Mend the sum" })',
  implement:
    'write("sum.js", read("sum.js").replace("a + b", "Number(a) + Number(b)")); answer({ files_modified: ["sum.js"], summary: "Add numbers given as text" })',
  review: 'answer({ passed: true, feedback: "Sound", issues: [] })',
  analyse: `answer({ findings: [{ severity: "high", title: "Text is joined, not added", file: "sum.js", line: 1, quote: "a + b", recommendation: "Convert both to numbers." }] })`,
};

/** A small Node project with one test and nothing to install. */
export const SUM_PROJECT = {
  "package.json": JSON.stringify({ name: "sum", scripts: { test: "node sum.test.js" } }),
  "sum.js": "exports.sum = (a, b) => a + b;\n",
  "sum.test.js": 'require("node:assert").equal(require("./sum.js").sum(1, 2), 3);\n',
  "README.md": "# Sum\n\nAdds two numbers.\n",
};

/**
 * Writes a command agent whose steps are JavaScript, and gives a `budget` provider that runs it. A step's code has
 * `prompt`, `answer(object)`, `read(path)`, `write(path, text)`, `sh(command)` and `fs`, and may use `await`.
 * The default steps make a good change to SUM_PROJECT.
 */
export function scriptedProvider(dir: string, steps: Record<string, string> = {}, agent: object = {}) {
  const file = join(dir, "agent.mjs");
  const cases = Object.entries({ ...DEFAULTS, ...steps }).map(([step, code]) => `case "${step}": { ${code}; break; }`);
  writeFileSync(
    file,
    `import fs from "node:fs";
import { execSync } from "node:child_process";
import { dirname } from "node:path";
const prompt = fs.readFileSync(0, "utf8");
const answer = (value) => console.log(JSON.stringify({ usage: { tokens: 1000 }, ...value }));
const read = (path) => fs.readFileSync(path, "utf8");
const write = (path, text) => { fs.mkdirSync(dirname(path), { recursive: true }); fs.writeFileSync(path, text); };
const sh = (command) => execSync(command, { encoding: "utf8" });
switch (process.env.NIGHTSHIFT_STEP) {\n${cases.join("\n")}\n}\n`,
  );
  return { kind: "budget", tokens_per_day: 100_000_000, agent: { command: [process.execPath, file], ...agent } };
}
