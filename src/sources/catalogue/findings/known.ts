import type { Offer } from "../../../forge/forge.ts";
import { inertLine } from "../../../outbound/markdown.ts";
import { forgeFor, perform, type Recipe } from "../../../pipeline/step.ts";
import type { Finding } from "./claim.ts";
import type { Finder, Sighting } from "./finder.ts";
import { type Entry, readSheet, type Sheet } from "./sheet.ts";

/** What a task has said before in one place: the forge, or the local reports. */
export interface Said {
  live?: Sheet & { url: string };
  /** The findings of closed issues. */
  dismissed: Entry[];
  /** Fingerprints that markers hold and the live entries do not: those of closed issues, and of deleted entries. */
  barred: string[];
}

export interface Known {
  onForge: Said;
  here: Said;
}

export function readKnown(): Recipe<Known> {
  return perform({
    name: "known-findings",
    async perform(context) {
      const { repo, task } = context.job;
      const [onForge, here] = await Promise.all([
        repo.local ? [] : (await forgeFor(context, repo)).listOffers(repo),
        context.localForge.listOffers(repo),
      ]);
      return { onForge: saidIn(onForge, task), here: saidIn(here, task) };
    },
  });
}

export function saidIn(offers: readonly Offer[], task: string): Said {
  const issues = offers.filter(({ kind, marker }) => kind === "issue" && marker.task === task && !marker.step);
  const issue = issues.find(({ state }) => state === "open");
  const live = issue && { document: "", open: [], fixed: [], ...readSheet(issue.body), url: issue.url };
  const ids = new Set(issues.flatMap(({ marker }) => marker.findings ?? []));
  for (const { id } of live?.open ?? []) ids.delete(id);
  const dismissed = issues.flatMap((other) => (other === issue ? [] : (readSheet(other.body)?.open ?? [])));
  return { live, dismissed, barred: [...ids] };
}

/** Tells a finding that was made before, in whatever words and on whatever line, and gives a new one a free id. */
export async function createSieve(
  places: readonly Said[],
  finder: Finder,
): Promise<(finding: Finding, seen: Sighting) => Finding | undefined> {
  const entries = places.flatMap(({ live, dismissed }) => [...(live?.open ?? []), ...dismissed]);
  const earlier = await Promise.all(entries.map(async (entry) => ({ entry, now: await finder.follow(entry) })));
  const taken = new Set([...entries.map(({ id }) => id), ...places.flatMap(({ barred }) => barred)]);
  const withoutText = [...taken].filter((id) => !earlier.some(({ entry, now }) => now && entry.id === id));
  const titles = new Set<string>();

  return (finding, { spans: [span] }) => {
    const title = inertLine(finding.title).toLowerCase();
    const isRepeat = earlier.some(({ entry, now }) => {
      if ((now ?? entry).file !== finding.file) return false;
      const overlaps = now?.spans.some(({ start, end }) => span && start < span.end && span.start < end);
      return overlaps || entry.title.toLowerCase() === title;
    });
    const key = `${finding.file}:${finding.line} ${title}`;
    if (isRepeat || titles.has(key) || withoutText.some((id) => id.startsWith(finding.id))) return undefined;
    let { id } = finding;
    for (let number = 2; taken.has(id); number++) id = `${finding.id}-${number}`;
    taken.add(id);
    titles.add(key);
    return { ...finding, id };
  };
}
