import { DAY, formatDuration } from "../../../model/time.ts";
import type { PassedOver } from "../../source.ts";
import type { Ledger } from "./trace.ts";

/** How long work may wait for an answer before the bot slows down. */
const GRACE = { least: 7 * DAY, most: 21 * DAY };
const SHORTEST_GAP = 3 * DAY;
const LONGEST_GAP = 45 * DAY;

export interface Silence {
  since: number;
  /** When one more job may start. */
  nextAt: number;
}

/**
 * Whether our work in these repos is being ignored. If so, each job waits for half as long as the silence had lasted
 * at the job before it. Any answer ends the silence.
 */
export function silenceIn(ledgers: readonly Ledger[], lastJobAt: number, now: number): Silence | undefined {
  const heardAt = Math.max(0, ...ledgers.map((ledger) => ledger.heardAt));
  if (now - heardAt < GRACE.least) return undefined;
  let waitingSince = Infinity;
  let lastWork = lastJobAt;
  for (const { kind, state, createdAt, updatedAt, endedAt } of ledgers.flatMap(({ traces }) => traces)) {
    const isWaiting =
      kind === "report" ? updatedAt > heardAt : state === "open" || (state === "retired" && (endedAt ?? 0) > heardAt);
    if (isWaiting) waitingSince = Math.min(waitingSince, createdAt);
    lastWork = Math.max(lastWork, createdAt);
  }
  const since = Math.max(heardAt, waitingSince);
  if (now - since < graceIn(ledgers)) return undefined;
  return { since, nextAt: lastWork + Math.min(LONGEST_GAP, Math.max(SHORTEST_GAP, (lastWork - since) / 2)) };
}

/** Twice what an answer usually takes, since an owner who is slow is not ignoring us. */
function graceIn(ledgers: readonly Ledger[]): number {
  const waits = ledgers
    .flatMap(({ traces }) => traces.filter(({ answeredAt }) => answeredAt > 0))
    .map(({ answeredAt, createdAt }) => answeredAt - createdAt)
    .sort((a, b) => a - b);
  return Math.min(GRACE.most, Math.max(GRACE.least, 2 * (waits[waits.length >> 1] ?? 0)));
}

export function explainSilence({ since, nextAt }: Silence, now: number): PassedOver {
  const wait = nextAt > now ? `the next job waits ${formatDuration(nextAt - now)}` : "one job runs at a time";
  return {
    reason: `nobody has answered for ${Math.floor((now - since) / DAY)} days, so ${wait} (merge, close or comment on its work, delete a report, or use --now)`,
    limit: "unanswered work",
  };
}
