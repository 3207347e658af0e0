import type { Snapshot } from "../../../model/snapshot.ts";
import { count } from "../../../model/words.ts";
import { codeSpan } from "../../../outbound/markdown.ts";
import { isProduct } from "../fit/path-kinds.ts";
import { busiestFile, holdersOf, readHistory } from "./holdings.ts";
import { areaLabel, inPastYear, percent, table, withShare } from "./writing.ts";

const BUSY_COMMITS = 3;
const SILO_SHARE = 0.8;
const MAX_SILOS = 12;

/** Busy code that rests on one person, the undocumented first. Undefined when there is none. */
export async function knowledgeSilos(snapshot: Snapshot, now: number): Promise<{ markdown: string } | undefined> {
  const history = await readHistory(snapshot);
  const silos = history.areas
    .flatMap((area) => {
      const work = area.work
        .map((commit) => ({ ...commit, paths: commit.paths.filter(isProduct) }))
        .filter((commit) => commit.paths.length > 0);
      const recent = inPastYear(work, now);
      const [first, next] = holdersOf(work, now);
      if (recent.length < BUSY_COMMITS || !first || first.share < SILO_SHARE) return [];
      const busiest = busiestFile(recent).path;
      return { area, commits: recent.length, first, next, busiest, guide: area.guide };
    })
    .sort((a, b) => Number(Boolean(a.guide)) - Number(Boolean(b.guide)) || b.commits - a.commits);
  const [worst] = silos;
  if (!worst) return undefined;

  const bare = silos.filter((silo) => !silo.guide).length;
  const rows = silos
    .slice(0, MAX_SILOS)
    .map(({ area, commits, first, next, busiest, guide }) => [
      areaLabel(area.name),
      commits,
      withShare(first),
      withShare(next),
      codeSpan(busiest),
      guide ? codeSpan(guide) : "none",
    ]);
  const step = worst.guide
    ? `Ask someone else to make the next change to ${codeSpan(worst.busiest)} with only ${codeSpan(worst.guide)} to go by, and add what they had to ask.`
    : `Write a page on ${areaLabel(worst.area.name)}: what it is for, what must stay true, and how to test a change. Begin with ${codeSpan(worst.busiest)}, which changes most.`;
  const sections = [
    `**${count(silos.length, "busy area rests", "busy areas rest")} on one person**.${bare > 0 ? ` ${count(bare, "has no docs of its own", "have no docs of their own")}.` : ""}`,
    table(["Area", "Commits, past year", "Rests on", "Next", "Busiest file", "Own docs"], rows),
    ...(silos.length > MAX_SILOS ? [`Not shown: ${count(silos.length - MAX_SILOS, "more area")}.`] : []),
    "## Where to start",
    step,
    "## How this is counted",
    `An area is listed when its code, tests aside, had ${BUSY_COMMITS} or more commits in the past year and one person did ${percent(SILO_SHARE)} or more of the work. Its own docs are a page inside it or named after it. ${history.method}`,
  ];
  return { markdown: sections.join("\n\n") };
}
