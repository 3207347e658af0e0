import { formatDuration } from "../../model/time.ts";
import { count, formatTokens } from "../../model/words.ts";
import type { Store } from "../../store/store.ts";
import { countOf, gatherBrief, type Period, storiesOf } from "../brief/gather.ts";
import { sectionsOf, verdictOf } from "../brief/lines.ts";
import { localDate, localDateTime, localTime } from "../calendar.ts";
import type { Claims } from "../claims.ts";
import { OUTCOMES, outcomeOf } from "../outcomes.ts";
import type { Story } from "../story.ts";
import { repoLabel, shortLine } from "../text.ts";
import { type Block, list, type Page, present, section, table, text, type Words } from "./blocks.ts";
import { claimBlocks, diffBlock } from "./job.ts";
import { weekCharts } from "./week.ts";

const MOST_JOBS = 100;

/** A period's work. It may be read on another device, so a sensitive job is only counted. */
export function nightPage(store: Store, period: Period): Page {
  const brief = gatherBrief(store, period);
  const ids = store.jobs.list({ since: period.since + 1, limit: MOST_JOBS }).map(({ id }) => id);
  const stories = storiesOf(store, ids, period.until)
    .filter(({ sensitive }) => !sensitive)
    .sort((a, b) => a.job.startedAt - b.job.startedAt);
  const unlisted = Object.values(brief.counts).reduce((sum, amount) => sum + amount, 0) - stories.length;
  const sections = sectionsOf(brief);
  const linesOf = (...labels: string[]): Block | undefined =>
    list(sections.filter(({ label }) => labels.includes(label)).flatMap(({ lines }) => lines));
  const charts = weekCharts(store, period.until).map((chart): Block => ({ kind: "chart", chart }));
  const quota = sections.find(({ label }) => label === "Quota")?.lines[0]?.text;
  const diffs = stories.map((story) =>
    section(
      `${nameOf(story)}: ${shortLine(story.title, 100)}${story.tone === "made" ? "" : " (not delivered)"}`,
      [diffBlock(story, store.evidence.dir)],
      { folded: true },
    ),
  );
  return {
    verdict: verdictOf(brief),
    tone: brief.problems.length > 0 ? "failed" : countOf(brief, "made") > 0 ? "made" : "quiet",
    subject: `${localDateTime(period.since)} to ${localDateTime(period.until)} · Quota: ${quota}`,
    blocks: present(
      section("Needs you", [linesOf("Needs you", "Private", "Still open")], { tone: "waiting" }),
      section("Why", [linesOf("Why")]),
      ...claimBlocks(claimsOfAll(stories)),
      section("Timeline", [
        timeline(stories, period.until),
        unlisted > 0 &&
          text(`Not listed: ${count(unlisted, "job")}, sensitive or older. See nightshift history.`, true),
      ]),
      section("Diffs", diffs),
      charts.length > 0 && { kind: "columns", blocks: charts },
    ),
  };
}

function nameOf({ job }: Story): string {
  return `${job.task} on ${repoLabel(job.repo)}`;
}

/** Work that was turned back proves nothing to the owner: it is a near miss. What holds for several jobs is said once. */
function claimsOfAll(stories: readonly Story[]): Record<keyof Claims, Words[]> {
  const merged = (linesOf: (story: Story) => string[]): Words[] => {
    const names = new Map<string, Set<string>>();
    for (const story of stories) {
      const line = linesOf(story).join(" ");
      if (line) names.set(line, (names.get(line) ?? new Set()).add(nameOf(story)));
    }
    return [...names].map(([line, jobs]) => ({ lead: [...jobs].join(", "), text: line }));
  };
  const sentences = (lines: string[]): string[] => lines.map((line) => line.replace(/(?<![.!?])$/, "."));
  const stands = ({ tone, gate }: Story): boolean => tone === "made" || tone === "waiting" || gate !== undefined;
  const stopped = ({ tone, job }: Story): string[] =>
    tone === "held" && job.reason ? [`Turned back. ${job.reason}`] : [];
  return {
    proven: merged((story) => sentences(stands(story) ? story.proven : [])),
    notProven: merged((story) => sentences(stands(story) ? story.notProven : [])),
    nearMisses: merged((story) => sentences(story.tone === "held" ? stopped(story) : story.nearMisses)),
  };
}

function timeline(stories: readonly Story[], now: number): Block | undefined {
  const rows = stories.map((story) => {
    const { job, tone, title, cost } = story;
    const what = tone === "made" ? title : (job.reason ?? title);
    return [
      localDate(job.startedAt) === localDate(now) ? localTime(job.startedAt) : localDateTime(job.startedAt).slice(5),
      { text: OUTCOMES[outcomeOf(job)].one, tone },
      nameOf(story),
      { text: shortLine(what, 160), url: job.url },
      `${formatTokens(cost.tokens)}, ${formatDuration(cost.ms)}`,
      job.id,
    ];
  });
  return table(["Start", "Outcome", "Job", "Result", "Tokens, time", "ID"], rows);
}
