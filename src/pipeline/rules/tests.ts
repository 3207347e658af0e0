import type { FileChange } from "../../model/change.ts";
import { count } from "../../model/words.ts";
import { hasTestName, isTestFile } from "../projects/test-paths.ts";
import { type Fault, judgeEach, textOf } from "./rule.ts";
import { type Census, takeCensus } from "./test-census.ts";

interface Comparison {
  before: Census;
  after: Census;
}

type Measure = Exclude<keyof Census, "skips">;

export function weakenedTests(changes: readonly FileChange[]): Fault[] {
  const files = new Map(changes.map((change) => [change, compare(change)]));
  const all = [...files.values()];
  const lostCases = losses(all, "cases");
  const lostAssertions = losses(all, "assertions");
  const lostExactness = losses(all, "exactAssertions");
  const oldCases = new Set(all.flatMap(({ before }) => before.cases));
  const oldSkips = all.flatMap(({ before }) => before.skips.map(({ target }) => target));

  return judgeEach(changes, (change) => {
    const file = files.get(change);
    if (!file) return undefined;
    const [cases, assertions] = [lostCases(file), lostAssertions(file)];
    if (cases > 0) return `loses ${count(cases, "test")}. Keep every test, and mend the code instead.`;
    if (assertions > 0) return `loses ${count(assertions, "assertion")}, removed or made trivial. Put them back.`;
    if (lostExactness(file) > 0) return "trades an exact assertion for a looser one. Put it back.";
    if (isEmptied(change, changes))
      return "is a test file that is deleted, emptied or hidden from its runner. Keep it.";
    // A new test may say where it cannot run.
    const isNew = (target: string): boolean =>
      !oldCases.has(target) && (change.status === "added" || file.after.cases.includes(target));
    const skips = file.after.skips.filter(({ target, conditional }) => !(conditional && isNew(target)));
    const targets = skips.map(({ target }) => target);
    return without(targets, oldSkips).length > 0 ? "skips or singles out tests. Let them all run." : undefined;
  });
}

function compare(change: FileChange): Comparison {
  const oldPath = change.oldPath ?? change.path;
  const runs =
    change.mode !== "120000" && (hasTestName(change.path) || !hasTestName(oldPath) || oldPath.endsWith(".rs"));
  return { before: censusOf(oldPath, change.before), after: censusOf(change.path, runs ? change.after : null) };
}

function censusOf(path: string, content: Buffer | null): Census {
  if (isTestFile(path)) return takeCensus(path, textOf(content));
  // Rust keeps unit tests at the end of the file that they test.
  const text = path.endsWith(".rs") ? textOf(content) : "";
  const start = text.search(/#\[(cfg\((all\()?test|test\])/);
  return takeCensus(path, start < 0 ? "" : text.slice(start));
}

/** How many fewer a file has, leaving out those that turn up in another. New tests elsewhere make up for nothing. */
function losses(all: Comparison[], measure: Measure): (file: Comparison) => number {
  const arrived = all.flatMap(({ before, after }) => without(after[measure], before[measure]));
  return ({ before, after }) => {
    const shortfall = before[measure].length - after[measure].length;
    return shortfall > 0 ? Math.min(shortfall, without(without(before[measure], after[measure]), arrived).length) : 0;
  };
}

/** Catches test files in a style that the census cannot read. */
function isEmptied(change: FileChange, changes: readonly FileChange[]): boolean {
  if (!hasTestName(change.oldPath ?? change.path)) return false;
  if (change.status === "renamed") return !isTestFile(change.path);
  if (textOf(change.after).trim() !== "") return false;
  const lines = (list: string[]): string[] => list.map((line) => line.trim()).filter(Boolean);
  const removed = lines(change.removedLines);
  const elsewhere = lines(changes.flatMap((other) => other.addedLines));
  return without(removed, elsewhere).length > removed.length / 2;
}

/** Each of `others` cancels one equal line. */
function without(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const spare = left.get(line) ?? 0;
    left.set(line, spare - 1);
    return spare <= 0;
  });
}
