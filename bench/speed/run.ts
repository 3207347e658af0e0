// Usage: npm run bench [-- CASE...]
import { commands } from "./commands.ts";
import { lanes, largeRepo, memory, smallJob } from "./jobs.ts";
import { dryRuns, ticks } from "./ticks.ts";

const CASES = { ticks, dryRuns, smallJob, largeRepo, lanes, memory, commands };
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !(name in CASES));
if (unknown) throw new Error(`No case is named ${unknown}. There are: ${Object.keys(CASES).join(", ")}.`);

console.log("| Case | Measured | Baseline |\n| --- | --- | --- |");
for (const [name, measure] of Object.entries(CASES)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  for (const row of await measure()) console.log(`| ${row.join(" | ")} |`);
}
