import { createHash } from "node:crypto";
import { Feed } from "feed";
import { plainLine } from "../brief/formats.ts";
import type { Brief } from "../brief/gather.ts";
import { jobLine, shortBrief, verdictOf } from "../brief/lines.ts";
import { localDate } from "../calendar.ts";
import { escapeHtml } from "../text.ts";

/**
 * The brief as one entry a day, and an entry for each job that `history` lists. `home` tells this feed from another
 * installation's.
 */
export function atomFeed(brief: Brief, history: Brief, home: string): string {
  const id = `urn:nightshift:${createHash("sha256").update(home).digest("hex").slice(0, 12)}`;
  const updated = new Date(brief.until);
  const feed = new Feed({ id, title: "Nightshift", updated, author: { name: "Nightshift" }, generator: false });
  // The library marks titles and content as HTML, and wants a link in every entry.
  const add = (name: string, at: number, title: string, lines: string[], url?: string): void => {
    const content = lines.map((line) => `<p>${escapeHtml(line)}</p>`).join("");
    const entry = `${id}:${name}`;
    feed.addItem({ id: entry, link: url ?? entry, date: new Date(at), title: escapeHtml(title), content });
  };

  add(`brief:${localDate(brief.until)}`, brief.until, verdictOf(brief), shortBrief(brief).map(plainLine));
  for (const job of [...history.waiting, ...history.made, ...history.failed].sort((a, b) => b.at - a.at)) {
    const details = [`${job.task} on ${job.repo}, job ${job.id}`, ...(job.reason ? [job.reason] : [])];
    add(`${job.id}:${job.outcome}`, job.at, jobLine(job).text, details, job.url);
  }
  return feed.atom1();
}
