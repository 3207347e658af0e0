// Usage: node --import tsx bench/attention/run.ts [FIRST_SEED] [SEEDS]
import { formatTokens } from "../../src/model/words.ts";
import { OWNERS } from "./owners.ts";
import { nightshift, random } from "./policies.ts";
import { NIGHTS, simulate, type Tally, type Trial } from "./world.ts";

const [first = 1001, amount = 20] = process.argv.slice(2).map(Number);
if (!Number.isInteger(first) || !Number.isInteger(amount) || amount < 1) {
  console.error("Give the first seed and the number of seeds as whole numbers.");
  process.exit(2);
}
const seeds = Array.from({ length: amount }, (_, index) => first + index);
const total = (tallies: Tally[], key: keyof Tally): number => tallies.reduce((sum, tally) => sum + tally[key], 0);
const mergeRate = (tallies: Tally[]): number => total(tallies, "merges") / total(tallies, "pulls");
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const printRow = (label: string, cells: unknown[]): void =>
  console.log(label.padEnd(32) + cells.map((cell) => String(cell).padStart(13)).join(""));

function compare(name: string, trial: Pick<Trial, "createOwner" | "pullsOnly">): { ours: Tally[]; theirs: Tally[] } {
  const [ours = [], theirs = []] = Object.entries({ nightshift, random }).map(([label, policy]) => {
    const tallies = seeds.map((seed) => simulate({ ...trial, policy, seed }));
    const mean = (key: keyof Tally): number => Math.round(total(tallies, key) / amount);
    printRow(`${name}, ${label}`, [
      ...[mean("pulls"), mean("merges"), percent(mergeRate(tallies))],
      ...[formatTokens(mean("tokens")), formatTokens(mean("lateTokens"))],
      ...[total(tallies, "duplicates"), total(tallies, "overCap")],
    ]);
    return tallies;
  });
  return { ours, theirs };
}

function summarise(name: string, { ours, theirs }: ReturnType<typeof compare>): void {
  const gain = (a: Tally[], b: Tally[]): number => mergeRate(a) / mergeRate(b);
  const pairs = ours.map((tally, index) => [[tally], theirs.slice(index, index + 1)] as [Tally[], Tally[]]);
  const doubled = pairs.filter(([a, b]) => gain(a, b) >= 2).length;
  const kept = pairs.filter(([a, b]) => total(a, "merges") >= total(b, "merges")).length;
  console.log(
    `${name}: ${gain(ours, theirs).toFixed(2)} times the merge rate (twice or more on ${doubled} of ${amount} seeds), ` +
      `${(total(ours, "merges") / total(theirs, "merges")).toFixed(2)} times the merges (no fewer on ${kept}).`,
  );
}

console.log(
  `Simulated owners, ${NIGHTS} nights, seeds ${first} to ${seeds.at(-1)}. Means, but totals in the last two columns.`,
);
printRow("", ["PRs", "merged", "merge rate", "tokens", "last 90", "duplicates", "over a cap"]);
const eager = compare("eager", { createOwner: OWNERS.eager });
const choosy = compare("choosy", { createOwner: OWNERS.choosy });
const pullsOnly = compare("choosy, PR tasks", { createOwner: OWNERS.choosy, pullsOnly: true });
compare("slow", { createOwner: OWNERS.slow });
const absent = compare("absent", { createOwner: OWNERS.absent });
summarise("Choosy", choosy);
summarise("Choosy, with only PR tasks on", pullsOnly);
const shares = absent.ours.map((tally, index) => tally.lateTokens / (eager.ours[index]?.lateTokens ?? 0));
console.log(
  `Absent: ${percent(total(absent.ours, "lateTokens") / total(eager.ours, "lateTokens"))} of the eager owner's spend ` +
    `in the last 90 nights (at most ${percent(Math.max(...shares))} on one seed).`,
);
