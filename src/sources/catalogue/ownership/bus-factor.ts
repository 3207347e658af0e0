import type { Snapshot } from "../../../model/snapshot.ts";
import { count } from "../../../model/words.ts";
import { inertLine } from "../../../outbound/markdown.ts";
import { isProduct } from "../path-kinds.ts";
import { type History, type Holder, holdersOf, readHistory, YEAR } from "./holdings.ts";
import { areaLabel, day, inPastYear, percent, table, withShare } from "./writing.ts";

const MAX_AREAS = 20;
const MAX_PEOPLE = 8;
const MAX_NAMED = 3;
/** Someone with less than this share of an area could hardly take it over. */
const STAND_IN_SHARE = 0.1;

type Row = History["areas"][number] & { holders: Holder[]; factor: number; recent: number };

/** How few people hold the repo and each of its areas. Undefined when no commit touches a file of the repo's own. */
export async function busFactor(snapshot: Snapshot, now: number): Promise<{ markdown: string } | undefined> {
  const history = await readHistory(snapshot);
  if (history.work.length === 0) return undefined;
  const people = holdersOf(history.work, now);
  const rows = history.areas
    .map((area): Row => {
      const holders = holdersOf(area.work, now);
      return { ...area, holders, factor: keyPeople(holders).length, recent: inPastYear(area.work, now).length };
    })
    .sort((a, b) => b.recent - a.recent || b.paths.length - a.paths.length);
  const sections = [
    headline(people, rows),
    "## Areas",
    areaTable(rows),
    ...(people.length > 1 ? ["## People", peopleTable(people, history)] : []),
    ...advice(rows, history, now),
    "## How this is counted",
    `The bus factor is the fewest people who together did more than half of the work. ${history.method}`,
  ];
  return { markdown: sections.join("\n\n") };
}

function keyPeople(holders: readonly Holder[]): Holder[] {
  let held = 0;
  // The margin keeps an even split from being decided by rounding or by the minutes between two commits.
  return holders.filter(({ share }) => {
    held += share;
    return held - share < 0.505;
  });
}

function headline(people: Holder[], rows: Row[]): string {
  const key = keyPeople(people);
  const named = key.slice(0, MAX_NAMED).map(({ person }) => inertLine(person.name));
  const who = new Intl.ListFormat("en-GB").format(
    key.length > MAX_NAMED ? [...named, count(key.length - MAX_NAMED, "other")] : named,
  );
  const start = `**The bus factor is ${key.length}.**`;
  if (people.length === 1) return `${start} ${who} is the only author, with ${count(key[0]?.commits ?? 0, "commit")}.`;
  const share = percent(
    Math.min(
      1,
      key.reduce((sum, holder) => sum + holder.share, 0),
    ),
  );
  const single = rows.filter((row) => row.factor === 1).length;
  return `${start} Of ${people.length} authors, ${who} did ${share} of the work. One person did most of it in ${single} of ${count(rows.length, "area")}.`;
}

function areaTable(rows: Row[]): string {
  const cells = rows
    .slice(0, MAX_AREAS)
    .map(({ name, paths, recent, factor, holders }) => [
      areaLabel(name),
      paths.length,
      recent,
      factor,
      withShare(holders[0]),
      withShare(holders[1]),
    ]);
  const heads = ["Area", "Files", "Commits, past year", "Bus factor", "Knows it best", "Next"];
  const rest = rows.length > MAX_AREAS ? `\n\nNot shown: ${count(rows.length - MAX_AREAS, "quieter area")}.` : "";
  return table(heads, cells) + rest;
}

function peopleTable(people: Holder[], { lastSeen }: History): string {
  const cells = people
    .slice(0, MAX_PEOPLE)
    .map(({ person, share, commits }) => [
      inertLine(person.name),
      percent(share),
      commits,
      day(lastSeen.get(person) ?? 0),
    ]);
  return table(["Person", "Share of the work", "Commits", "Last commit"], cells);
}

function advice(rows: Row[], { lastSeen }: History, now: number): string[] {
  const lines = rows
    .filter((row) => row.paths.some(isProduct) && row.factor === 1)
    .flatMap(({ name, holders: [first, ...others] }) => {
      const lastCommit = (holder: Holder): number => lastSeen.get(holder.person) ?? 0;
      const isActive = (holder: Holder): boolean => now - lastCommit(holder) <= YEAR;
      const next = others.find(isActive);
      if (!first || (next && next.share >= STAND_IN_SHARE && isActive(first))) return [];
      const rests = isActive(first)
        ? `rests on ${withShare(first)}`
        : `is mostly by ${withShare(first)}, whose last commit was on ${day(lastCommit(first))}`;
      const step = next
        ? `${withShare(next)} is best placed to take its next change.`
        : "No other active author has touched it: write down how it works.";
      return `- ${areaLabel(name)} ${rests}. ${step}`;
    });
  return lines.length > 0 ? ["## Where to start", lines.slice(0, MAX_NAMED).join("\n")] : [];
}
