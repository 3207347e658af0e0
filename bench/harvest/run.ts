// Usage: node --import tsx bench/harvest/run.ts [SUITE]
import planner from "../harvest-policy.ts";
import { burnWindow, lateDump, threeTasksATick } from "./baselines.ts";
import { SUITES } from "./suites.ts";
import { type Score, score } from "./world.ts";

const POLICIES = { "3 tasks a tick": threeTasksATick, "burn window": burnWindow, "late dump": lateDump, planner };

function printRow(label: string, cells: string[]): void {
  console.log(label.padEnd(30) + cells.map((text) => text.padStart(24)).join(""));
}

function format({ harvest, harm, walls }: Score): string {
  return `${(100 * harvest).toFixed(1)}% ${(100 * harm).toFixed(2).padStart(5)}% ${walls.toFixed(2).padStart(5)}`;
}

function meanOf(scores: Score[]): Score {
  const mean = (key: keyof Score): number => scores.reduce((sum, each) => sum + each[key], 0) / scores.length;
  return { harvest: mean("harvest"), harm: mean("harm"), walls: mean("walls") };
}

const name = process.argv[2] ?? "standard";
const suite = SUITES[name];
if (!suite) {
  console.error(`There is no suite named ${name}. Choose from: ${Object.keys(SUITES).join(", ")}.`);
  process.exit(2);
}
const columns = Object.values(POLICIES).map((createPolicy) => ({ createPolicy, scores: [] as Score[] }));
printRow("harvest harm walls", Object.keys(POLICIES));
for (const row of suite.rows) {
  const cells = columns.map(({ createPolicy, scores }) => {
    const result = score(createPolicy, row.plan, row.person, suite.seeds);
    scores.push(result);
    return format(result);
  });
  printRow(row.name, cells);
}
printRow(
  "mean",
  columns.map(({ scores }) => format(meanOf(scores))),
);
