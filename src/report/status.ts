import type { JobState, JobSummary } from "../model/job.ts";
import { DAY } from "../model/time.ts";
import type { Store } from "../store/store.ts";
import { offersChange, readFates } from "./fates.ts";
import { LAST_GOOD_TICK_KEY, LAST_TICK_KEY, type TickRecord } from "./last-tick.ts";

/** How long an offer whose fate nobody has looked up is taken to be open. */
const PRESUMED_OPEN = 7 * DAY;
const MOST_RECENT = 300;

export type LiveJob = Omit<JobSummary, "state"> & { state: JobState | "interrupted" };

export interface OpenOffer {
  repo: string;
  task: string;
  url: string;
  /** Its title, or else its branch. */
  label?: string;
  createdAt: number;
  /** When it was last known to be open. */
  seenAt: number;
}

export interface Status {
  lastTick: TickRecord | null;
  lastGoodTick: TickRecord | null;
  running: LiveJob[];
  /** Parked and interrupted jobs, which go on by themselves. */
  resting: LiveJob[];
  /** Jobs that wait for the owner. */
  waiting: LiveJob[];
  open: OpenOffer[];
  /** Ended in the last 24 hours, latest first. */
  ended: JobSummary[];
}

/** `shiftSince` is when the running shift began, if there is one. A job that it has not touched is not its own. */
export function liveJob(job: JobSummary, shiftSince: number | undefined): LiveJob {
  const isOrphan = job.state === "running" && job.updatedAt < (shiftSince ?? Infinity);
  return isOrphan ? { ...job, state: "interrupted" } : job;
}

export function gatherStatus(store: Store, { now, shiftSince }: { now: number; shiftSince?: number }): Status {
  const unfinished = store.jobs.unfinished().map((job) => liveJob(job, shiftSince));
  const recent = store.jobs.list({ since: now - PRESUMED_OPEN, limit: MOST_RECENT });
  const waiting = unfinished.filter(({ state }) => state === "waiting");
  return {
    lastTick: store.state.get<TickRecord>(LAST_TICK_KEY) ?? null,
    lastGoodTick: store.state.get<TickRecord>(LAST_GOOD_TICK_KEY) ?? null,
    running: unfinished.filter(({ state }) => state === "running"),
    resting: unfinished.filter(({ state }) => state === "parked" || state === "interrupted"),
    waiting,
    open: openOffers(store, recent).filter(({ url }) => !waiting.some((job) => job.url === url)),
    ended: recent.filter(({ state, updatedAt }) => state === "ended" && updatedAt > now - DAY),
  };
}

/** Oldest first. A job's word counts until a shift has seen more. */
function openOffers({ state }: Store, recent: readonly JobSummary[]): OpenOffer[] {
  const fates = readFates(state);
  const offers = new Map<string, OpenOffer>();
  for (const { kind, state, repo, task, url, title, createdAt, seenAt } of fates.values()) {
    if (state === "open" && kind !== "report") offers.set(url, { repo, task, url, label: title, createdAt, seenAt });
  }
  for (const job of recent.toReversed()) {
    const { repo, task, url, branch, updatedAt, outcome } = job;
    if (url && outcome === "merged") offers.delete(url);
    else if (url && !fates.has(url) && (offersChange(job) || outcome === "issue"))
      offers.set(url, { repo, task, url, label: branch, createdAt: updatedAt, seenAt: updatedAt });
  }
  return [...offers.values()].sort((a, b) => a.createdAt - b.createdAt);
}
