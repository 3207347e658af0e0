import type { Snapshot } from "../../../model/snapshot.ts";
import { count } from "../../../model/words.ts";
import { codeSpan, inertLine } from "../../../outbound/markdown.ts";
import { isProduct } from "../fit/path-kinds.ts";
import { busiestFile, type History, type Holder, holdersOf, readHistory, YEAR } from "./holdings.ts";
import { areaLabel, day, inPastYear, percent, table, withShare } from "./writing.ts";

const MAX_AREAS = 15;
const MAX_PEOPLE = 8;
const MAX_NAMED = 3;
/** Half, and a margin that keeps an even split from being decided by the minutes between two commits. */
const MAJORITY = 0.505;
/** Someone with less than this share of an area could hardly take it over. */
const STAND_IN_SHARE = 0.1;

type Row = History["areas"][number] & { holders: Holder[]; factor: number; recent: number };

/** How few people hold the repo and each of its areas. Undefined when no commit touches a file of the repo's own. */
export async function busFactor(snapshot: Snapshot, now: number): Promise<{ markdown: string } | undefined> {
  const history = await readHistory(snapshot);
  if (history.work.length === 0) return undefined;
  const people = holdersOf(history.work, now);
  const authors = new Set(history.work.map((commit) => commit.person)).size;
  const rows = history.areas
    .map((area): Row => {
      const holders = holdersOf(area.work, now);
      return { ...area, holders, factor: keyPeople(holders).length, recent: inPastYear(area.work, now).length };
    })
    .sort((a, b) => b.recent - a.recent || b.paths.length - a.paths.length);
  const code = rows.filter(
    ({ name, paths }) => !name.startsWith(".") && paths.filter(isProduct).length >= paths.length / 2,
  );
  const steps = (authors > 1 ? handOvers(code, history, now) : pagesToWrite(code)).slice(0, MAX_NAMED);
  const sections = [
    headline(people, authors, rows),
    "## Areas",
    areaTable(rows, authors),
    ...(rows.length > MAX_AREAS ? [`Not shown: ${count(rows.length - MAX_AREAS, "quieter area")}.`] : []),
    ...(authors > 1 ? ["## People", peopleTable(people, history)] : []),
    ...(steps.length > 0 ? ["## Where to start", steps.join("\n")] : []),
    "## How this is counted",
    `The bus factor is the fewest people who together did more than half of the work. ${history.method}`,
  ];
  return { markdown: sections.join("\n\n") };
}

function keyPeople(holders: readonly Holder[]): Holder[] {
  return holders.filter((_, index) => shareOf(holders.slice(0, index)) < MAJORITY);
}

function shareOf(holders: readonly Holder[]): number {
  return holders.reduce((sum, holder) => sum + holder.share, 0);
}

function headline(people: Holder[], authors: number, rows: Row[]): string {
  const key = keyPeople(people);
  const named = key.slice(0, MAX_NAMED).map(({ person }) => inertLine(person.name));
  const others = key.length > MAX_NAMED ? [count(key.length - MAX_NAMED, "other")] : [];
  const who = new Intl.ListFormat("en-GB").format([...named, ...others]);
  const start = `**The bus factor is ${key.length}.**`;
  if (authors === 1) return `${start} ${who} is the only author, with ${count(key[0]?.commits ?? 0, "commit")}.`;
  const among =
    people.length < authors ? `${count(people.length, "regular author")} (${authors} in all)` : `${authors} authors`;
  const share = percent(key.length === people.length ? 1 : shareOf(key));
  const single = rows.filter((row) => row.factor === 1).length;
  return `${start} Among ${among}, ${who} did ${share} of the work. One person did most of it in ${single} of ${count(rows.length, "area")}.`;
}

/** With one author, columns of names would say nothing; what is written down is then all that could be handed on. */
function areaTable(rows: Row[], authors: number): string {
  const heads = authors > 1 ? ["Knows it best", "Next"] : ["Last change", "Own docs"];
  const details = ({ holders, work, guide }: Row): string[] =>
    authors > 1
      ? [withShare(holders[0]), withShare(holders[1])]
      : [day(Math.max(...work.map(({ at }) => at))), guide ? codeSpan(guide) : "none"];
  return table(
    ["Area", "Files", "Commits, past year", "Bus factor", ...heads],
    rows
      .slice(0, MAX_AREAS)
      .map((row) => [areaLabel(row.name), row.paths.length, row.recent, row.factor, ...details(row)]),
  );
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

/** A step for each area that nobody else is ready to take over. */
function handOvers(rows: Row[], { lastSeen }: History, now: number): string[] {
  const lastCommit = (holder: Holder): number => lastSeen.get(holder.person) ?? 0;
  const isActive = (holder: Holder): boolean => now - lastCommit(holder) <= YEAR;
  return rows.flatMap(({ name, factor, holders: [first, ...others] }) => {
    const next = others.find(isActive);
    if (!first || factor > 1 || (isActive(first) && next && next.share >= STAND_IN_SHARE)) return [];
    const away = isActive(first) ? "" : `, whose last commit was on ${day(lastCommit(first))}`;
    const step = next
      ? `${withShare(next)} is best placed to take the next change.`
      : "It has no active stand-in, so bring someone in on the next change.";
    return `- ${areaLabel(name)}: mostly by ${withShare(first)}${away}. ${step}`;
  });
}

function pagesToWrite(rows: Row[]): string[] {
  return rows
    .filter((row) => !row.guide)
    .map(({ name, work }) => {
      const { path, commits } = busiestFile(work);
      const start = commits > 1 ? `, starting with ${codeSpan(path)} (${commits} commits)` : "";
      return `- Write down for a second person how to work on ${areaLabel(name)}${start}.`;
    });
}
