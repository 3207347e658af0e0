import type { Comment, Offer } from "../../../forge/forge.ts";
import { countTicks } from "../findings/sheet.ts";

const MAX_SAID = 600;

/** What became of one thing that a task offered. */
export interface Trace {
  task: string;
  /** A report is a local file, which nobody can answer. */
  kind: "pr" | "issue" | "report";
  url: string;
  title: string;
  /** The commit that we pushed. */
  head?: string;
  /** `retired`: we or another bot closed it, for want of an answer. */
  state: Offer["state"] | "retired";
  createdAt: number;
  updatedAt: number;
  endedAt: number | null;
  /** How many of an issue's findings are ticked, by the owner or as fixed. */
  ticked: number;
  /** When a person last merged it, closed it, ticked a box or commented. Zero for never. */
  answeredAt: number;
  /** The last words of someone with write access. */
  said?: string;
}

/** How a repo has received our work. It only saves requests: the forge alone can give it again. */
export interface Ledger {
  /** Newest first. */
  traces: Trace[];
  /** When a person last responded to anything here. Zero for never. */
  heardAt: number;
}

export function isReport({ kind, url }: Offer): boolean {
  return kind === "issue" && url.startsWith("file:");
}

/** `spoken` holds the latest comment by someone with write access, for those offers whose comments were read. */
export function updateLedger(
  before: Ledger | undefined,
  seen: { offers: readonly Offer[]; spoken: ReadonlyMap<Offer, Comment | undefined>; now: number },
): Ledger {
  const { offers, spoken, now } = seen;
  const known = new Map(before?.traces.map((trace) => [trace.url, trace]));
  const traces = offers.map((offer) => toTrace(offer, known.get(offer.url), spoken.get(offer), now));
  // Clearing a report away is the one answer that it can get.
  const isCleared = before?.traces.some(
    ({ kind, url }) => kind === "report" && !offers.some((offer) => offer.url === url),
  );
  return {
    traces,
    heardAt: Math.max(isCleared ? now : (before?.heardAt ?? 0), ...traces.map(({ answeredAt }) => answeredAt)),
  };
}

function toTrace(offer: Offer, before: Trace | undefined, comment: Comment | undefined, now: number): Trace {
  const { url, title, updatedAt, marker } = offer;
  // A report that is written again has been waiting since the first time.
  const createdAt = before?.createdAt ?? offer.createdAt;
  const state = offer.state === "closed" && marker.retired ? "retired" : offer.state;
  // Git does not record when a local branch was merged or deleted, so that is when we first saw it.
  const seenEnded = url.startsWith("file:") && before ? (before.endedAt ?? now) : offer.closedAt;
  const endedAt = state === "open" ? null : (seenEnded ?? updatedAt);
  const ticked = offer.kind === "issue" ? countTicks(offer.body) : 0;
  const isStirred = before && (ticked > before.ticked || (state === "open" && before.state !== "open"));
  const answeredAt =
    state === "merged" || state === "closed"
      ? (endedAt ?? 0)
      : Math.max(before?.answeredAt ?? 0, comment?.createdAt ?? 0, isStirred ? updatedAt : 0);
  return {
    task: marker.task,
    head: marker.head,
    url,
    title,
    state,
    createdAt,
    updatedAt,
    endedAt,
    ticked,
    answeredAt,
    kind: isReport(offer) ? "report" : offer.kind,
    said: comment?.body.trim().slice(0, MAX_SAID) || before?.said,
  };
}
