import type { Outcome } from "../../model/job.ts";
import { DAY } from "../../model/time.ts";
import { openMemory } from "../../quota/memory.ts";
import { clocksOf } from "../../quota/planner/reading.ts";
import { windowName } from "../../quota/windows.ts";
import type { Store } from "../../store/store.ts";
import { localDateTime } from "../calendar.ts";
import { readFates } from "../fates.ts";
import { LAST_TICK_KEY, type TickRecord } from "../last-tick.ts";
import { OUTCOMES, outcomeOf, type Tone } from "../outcomes.ts";
import { type Story, tellStory } from "../story.ts";
import { repoLabel, safeUrl, shortLine } from "../text.ts";

/** Of each kind. The counts cover every job. */
const MOST_LISTED = 30;

export interface Period {
  /** Exclusive, so that one period can start where the last ended. */
  since: number;
  until: number;
}

export interface BriefJob {
  id: string;
  repo: string;
  task: string;
  outcome: keyof typeof OUTCOMES;
  title: string;
  url?: string;
  branch?: string;
  reason?: string;
  at: number;
}

export interface QuotaUse {
  provider: string;
  tokens: number;
  /** The longest window at the last reading. */
  window?: { name: string; usedPercent: number; resetsAt: number | null };
}

/** A period in sum. It holds no word of a sensitive job, so it may leave the machine. */
export interface Brief extends Period {
  counts: Partial<Record<keyof typeof OUTCOMES, number>>;
  /** What is wrong with the bot itself. */
  problems: string[];
  /** However long ago they began to wait. */
  waiting: BriefJob[];
  waitingCount: number;
  made: BriefJob[];
  failed: BriefJob[];
  /** The jobs that were left out of those lists. */
  sensitive: string[];
  /** Pull requests and issues from before the period that were open when a shift last looked. */
  stillOpen: { count: number; oldest?: string };
  quota: QuotaUse[];
  lastTick?: Pick<TickRecord, "at" | "reason">;
}

export function gatherBrief(store: Store, period: Period): Brief {
  const sensitive: string[] = [];
  const shown = (ids: string[]): BriefJob[] =>
    storiesOf(store, ids.slice(0, MOST_LISTED), period.until).flatMap((story) => {
      const job = briefJob(story);
      if (!story.sensitive) return job;
      sensitive.push(job.id);
      // The rest of its findings may have gone into an issue, which is out already.
      return job.outcome === "issue" ? { ...job, title: job.task, reason: undefined } : [];
    });
  const counts = countOutcomes(store, period);
  const ofTone = (...tones: Tone[]): string[] => {
    const present = (Object.keys(counts) as Outcome[]).filter((outcome) => tones.includes(OUTCOMES[outcome].tone));
    return present.length > 0 ? jobsWith(store, period, present) : [];
  };
  const waiting = store.jobs.unfinished().filter(({ state }) => state === "waiting");
  const open = [...readFates(store.state).values()]
    .filter(({ kind, state, createdAt }) => state === "open" && kind !== "report" && createdAt <= period.since)
    .sort((a, b) => a.createdAt - b.createdAt);
  const tick = store.state.get<TickRecord>(LAST_TICK_KEY);
  const silence =
    tick && period.until - tick.at > DAY
      ? [`Nightshift has not run since ${localDateTime(tick.at)}. Try: nightshift doctor`]
      : [];
  return {
    ...period,
    counts,
    problems: [...silence, ...(tick?.failures ?? [])],
    waiting: shown(waiting.map(({ id }) => id)),
    waitingCount: waiting.length,
    made: shown(ofTone("made")),
    failed: shown(ofTone("failed", "held")),
    sensitive,
    stillOpen: { count: open.length, oldest: safeUrl(open[0]?.url) },
    quota: providersIn(store).flatMap((provider) => quotaUse(store, provider, period)),
    lastTick: tick && { at: tick.at, reason: tick.reason },
  };
}

export function countOf({ counts }: Pick<Brief, "counts">, ...tones: Tone[]): number {
  return Object.entries(counts)
    .filter(([outcome]) => tones.includes(OUTCOMES[outcome as Outcome].tone))
    .reduce((sum, [, amount]) => sum + amount, 0);
}

export function storiesOf({ journal }: Store, ids: readonly string[], now: number): Story[] {
  return ids.flatMap((id) => tellStory(journal.of(id), { now }) ?? []);
}

/** Every provider that was ever spent on or read, whatever the config says today. */
export function providersIn({ database }: Store): string[] {
  const spentOn = database.all<{ provider: string }>("SELECT DISTINCT provider FROM spend");
  const read = database.all<{ key: string }>("SELECT key FROM state WHERE key GLOB 'quota:*:latest'");
  const names = [...spentOn.map(({ provider }) => provider), ...read.map(({ key }) => key.slice(6, -7))];
  return [...new Set(names)].sort();
}

export function countOutcomes({ database }: Store, { since, until }: Period): Brief["counts"] {
  const rows = database.all<{ outcome: Outcome | null; jobs: number }>(
    "SELECT outcome, count(*) AS jobs FROM jobs WHERE updated_at > :since AND updated_at <= :until GROUP BY outcome",
    { since, until },
  );
  return Object.fromEntries(rows.map(({ outcome, jobs }) => [outcome ?? "running", jobs]));
}

function jobsWith({ database }: Store, { since, until }: Period, outcomes: Outcome[]): string[] {
  const rows = database.all<{ id: string }>(
    `SELECT id FROM jobs WHERE updated_at > :since AND updated_at <= :until
     AND outcome IN (SELECT value FROM json_each(:outcomes)) ORDER BY updated_at DESC LIMIT ${MOST_LISTED}`,
    { since, until, outcomes: JSON.stringify(outcomes) },
  );
  return rows.map(({ id }) => id);
}

function briefJob({ job, title }: Story): BriefJob {
  return {
    id: job.id,
    repo: repoLabel(job.repo),
    task: job.task,
    outcome: outcomeOf(job),
    title: shortLine(title, 80),
    url: safeUrl(job.url),
    branch: job.branch,
    reason: job.reason && shortLine(job.reason, 300),
    at: job.updatedAt,
  };
}

function quotaUse({ spend, state }: Store, provider: string, { since, until }: Period): QuotaUse[] {
  const tokens = spend.since(provider, since) - spend.since(provider, until);
  const [longest] = clocksOf(openMemory(state, provider).latest.get()?.reading.windows ?? []);
  if (!longest || (longest.resetsAt ?? 0) <= until) return tokens > 0 ? [{ provider, tokens }] : [];
  const { usedPercent, resetsAt } = longest;
  return [{ provider, tokens, window: { name: windowName(longest), usedPercent, resetsAt } }];
}
