import { posix } from "node:path";
import type { Commit, Snapshot } from "../../../model/snapshot.ts";
import { DAY } from "../../../model/time.ts";
import { count } from "../../../model/words.ts";
import { type Area, divideIntoAreas } from "../fit/areas.ts";
import { isAuthored, isDocument, isProduct, tally } from "../fit/path-kinds.ts";
import { identify, isBot, type Person } from "./people.ts";

const MAX_COMMITS = 5000;
export const YEAR = 365 * DAY;
const HALF_LIFE = 2 * YEAR;
const CROWD = 10;
const REGULAR_COMMITS = 5;
const NOT_A_GUIDE = /(^|\/)(change(log|s)|history|news|licen[cs]e|code.of.conduct|security)(\.\w+)?$|^\./i;

/** One commit, as far as it concerns files that are still there. */
export interface Work {
  person: Person;
  at: number;
  paths: string[];
}

export interface History {
  work: Work[];
  /** `guide` is a page of docs inside the area or named after it. */
  areas: (Area & { work: Work[]; guide?: string })[];
  /** When each person last committed anything. */
  lastSeen: ReadonlyMap<Person, number>;
  /** Says what was counted, for the foot of a report. */
  method: string;
}

export interface Holder {
  person: Person;
  /** From 0 to 1. */
  share: number;
  commits: number;
}

export async function readHistory(snapshot: Snapshot): Promise<History> {
  const log = await snapshot.log({ limit: MAX_COMMITS });
  const own = snapshot.paths.filter(isAuthored);
  const personOf = identify(log);
  const surviving = followMoves(log, new Set(own)).filter((commit) => commit.paths.length > 0);
  const byPeople = surviving.filter((commit) => !isBot(commit));
  const onlyBots = byPeople.length === 0 && surviving.length > 0;
  const work = (onlyBots ? surviving : byPeople).map((commit) => ({ ...commit, person: personOf(commit) }));
  const lastSeen = new Map(log.toSorted((a, b) => a.at - b.at).map((commit) => [personOf(commit), commit.at]));
  const method = [
    `Read from ${log.length === MAX_COMMITS ? "the latest " : ""}${count(log.length, "commit")}, without merges.`,
    "A commit's weight halves every two years, and grows only slowly with the number of files it touches.",
    onlyBots ? "Every commit is by a bot, so bots are counted." : "Bots are left out.",
    `Where more than ${CROWD} people have committed, occasional contributors have no share.`,
    "Vendored, generated and deleted files do not count.",
    "Identities that share a name or an address are one person; a `.mailmap` file joins others.",
    "Commits do not show what reviewers and co-authors know.",
  ].join(" ");
  const guides = own.filter((path) => isDocument(path) && !NOT_A_GUIDE.test(path));
  const areas = spreadOver(divideIntoAreas(own), work).map((area) => ({ ...area, guide: guideTo(area, guides) }));
  return { work, areas, lastSeen, method };
}

/** Who did the work, the largest share first. */
export function holdersOf(work: readonly Work[], now: number): Holder[] {
  const holders = new Map<Person, Holder>();
  for (const { person, at, paths } of work) {
    const holder = holders.get(person) ?? { person, share: 0, commits: 0 };
    holder.share += Math.log2(1 + paths.length) * 0.5 ** (Math.max(0, now - at) / HALF_LIFE);
    holder.commits += 1;
    holders.set(person, holder);
  }
  // In a popular project, hundreds of one-off fixes would add up to people who seem able to carry it on.
  const most = Math.max(0, ...[...holders.values()].map((holder) => holder.commits));
  const least = holders.size > CROWD ? Math.min(REGULAR_COMMITS, Math.ceil(most / REGULAR_COMMITS)) : 1;
  const regulars = [...holders.values()].filter((holder) => holder.commits >= least);
  const total = regulars.reduce((sum, holder) => sum + holder.share, 0);
  return regulars
    .map((holder) => ({ ...holder, share: holder.share / total }))
    .sort((a, b) => b.share - a.share || a.person.name.localeCompare(b.person.name));
}

/** The source file that the work changed most often. */
export function busiestFile(work: readonly Work[]): { path: string; commits: number } {
  const [path = "", commits = 0] = tally(work.flatMap(({ paths }) => paths.filter(isProduct)))[0] ?? [];
  return { path, commits };
}

/** Gives each commit today's names of its files. A move keeps the file's past and earns the mover nothing. */
function followMoves(log: readonly Commit[], live: ReadonlySet<string>): Commit[] {
  const today = new Map([...live].map((path) => [path, path]));
  const oldest = new Map(log.flatMap((commit) => commit.paths.map((path) => [path, commit] as const)));
  return log.map((commit) => {
    const born = new Map<string, string[]>();
    for (const path of commit.paths.filter((each) => today.has(each) && oldest.get(each) === commit)) {
      born.set(posix.basename(path), [...(born.get(posix.basename(path)) ?? []), path]);
    }
    const moved = new Set<string>();
    for (const gone of commit.paths.filter((each) => !today.has(each) && oldest.get(each) !== commit)) {
      const candidates = born.get(posix.basename(gone)) ?? [];
      const parent = (path: string): string => posix.basename(posix.dirname(path));
      const [target, rival] = candidates.length > 1 ? candidates.filter((c) => parent(c) === parent(gone)) : candidates;
      if (!target || rival) continue;
      today.set(gone, today.get(target) ?? target);
      moved.add(gone).add(target);
    }
    return { ...commit, paths: commit.paths.flatMap((path) => (moved.has(path) ? [] : (today.get(path) ?? []))) };
  });
}

function spreadOver(areas: Area[], work: readonly Work[]): History["areas"] {
  const worked = areas.map((area) => ({ ...area, work: [] as Work[] }));
  const areaOf = new Map(worked.flatMap((area) => area.paths.map((path) => [path, area] as const)));
  for (const commit of work) {
    for (const area of new Set(commit.paths.map((path) => areaOf.get(path)))) {
      area?.work.push({ ...commit, paths: commit.paths.filter((path) => areaOf.get(path) === area) });
    }
  }
  return worked.filter((area) => area.work.length > 0);
}

function guideTo(area: Area, guides: readonly string[]): string | undefined {
  const own = new Set(area.paths);
  const inside = guides.filter((path) => own.has(path));
  const topic = (path: string): string => posix.parse(path).name.toLowerCase().replace(/s$/, "");
  return (
    inside.find((path) => topic(path) === "readme") ??
    inside[0] ??
    guides.find((path) => topic(path) === topic(area.name.replace(/\*$/, "")))
  );
}
