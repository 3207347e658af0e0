import { inertLine } from "../../outbound/markdown.ts";
import type { Brief, BriefJob } from "./gather.ts";
import { type Line, sectionsOf, shortBrief, verdictOf } from "./lines.ts";

export function plainLine({ text, url }: Line): string {
  return url ? `${text} ${url}` : text;
}

export function briefAsText(brief: Brief): string {
  return shortBrief(brief).map(plainLine).join("\n");
}

export function markdownLine({ text, url }: Line): string {
  // Note-taking programs would follow `[[name]]`, and embed it after a `!`.
  const words = inertLine(text).replace(/\[(?=\[)/g, "[\u200b");
  return url ? `${words} <${url}>` : words;
}

export function briefAsMarkdown(brief: Brief): string {
  const sections = sectionsOf(brief).map(({ label, lines, total }) => {
    const others = total > lines.length ? [`and ${total - lines.length} more`] : [];
    return `## ${label}\n\n${[...lines.map(markdownLine), ...others].map((line) => `- ${line}`).join("\n")}`;
  });
  return [`# ${verdictOf(brief)}`, ...sections].join("\n\n");
}

export function briefAsJson(brief: Brief): object {
  const iso = (at: number): string => new Date(at).toISOString();
  const jobs = (listed: BriefJob[]): object[] => listed.map((job) => ({ ...job, at: iso(job.at) }));
  return {
    verdict: verdictOf(brief),
    since: iso(brief.since),
    until: iso(brief.until),
    counts: brief.counts,
    problems: brief.problems,
    waiting: jobs(brief.waiting),
    made: jobs(brief.made),
    failed: jobs(brief.failed),
    stillOpen: brief.stillOpen.count,
    sensitive: brief.sensitive.length,
    quota: brief.quota.map(({ window, ...use }) => ({
      ...use,
      window: window && { ...window, resetsAt: window.resetsAt && iso(window.resetsAt) },
    })),
    lastTick: brief.lastTick ? { ...brief.lastTick, at: iso(brief.lastTick.at) } : null,
  };
}
