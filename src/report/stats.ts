import type { JobSummary } from "../model/job.ts";
import { windowName } from "../quota/windows.ts";
import type { Store } from "../store/store.ts";
import { providersIn } from "./brief/gather.ts";
import { offersChange, readFates } from "./fates.ts";
import { quotaShares } from "./shares.ts";

export interface Tally {
  jobs: number;
  tokens: number;
  /** Pull requests and local branches. */
  offered: number;
  merged: number;
  /** By the owner, or for want of an answer. */
  closed: number;
  /** Of those that were merged or closed. Null while there is none. */
  mergeRate: number | null;
  /** All tokens count, those of jobs that offered nothing too. */
  tokensPerMerge: number | null;
}

export interface Spending {
  provider: string;
  tokens: number;
  /** In percent of one such window, so several windows can add up to over 100. Null where nothing expires. */
  window: { name: string; rescuedPercent: number; expiredPercent: number } | null;
}

export interface Stats {
  quota: Spending[];
  total: Tally;
  /** The dearest first. */
  byTask: (Tally & { task: string })[];
  byRepo: (Tally & { repo: string })[];
}

export function gatherStats(store: Store, since: number): Stats {
  const jobs = store.jobs.list({ since });
  const fates = readFates(store.state);
  const mergedByUs = new Set(jobs.filter(({ outcome }) => outcome === "merged").map(({ url }) => url));

  function tally(group: readonly JobSummary[]): Tally {
    const urls = new Set(group.flatMap((job) => ((offersChange(job) || job.outcome === "merged") && job.url) || []));
    const states = [...urls].map((url) => (mergedByUs.has(url) ? "merged" : fates.get(url)?.state));
    const merged = states.filter((state) => state === "merged").length;
    const closed = states.filter((state) => state === "closed" || state === "retired").length;
    const tokens = group.reduce((sum, job) => sum + job.tokens, 0);
    return {
      ...{ jobs: group.length, tokens, offered: urls.size, merged, closed },
      mergeRate: merged + closed > 0 ? merged / (merged + closed) : null,
      tokensPerMerge: merged > 0 ? Math.round(tokens / merged) : null,
    };
  }

  function by(key: "task" | "repo"): [string, Tally][] {
    const groups = new Map<string, JobSummary[]>();
    for (const job of jobs) {
      const group = groups.get(job[key]) ?? [];
      group.push(job);
      groups.set(job[key], group);
    }
    return [...groups]
      .map(([name, group]): [string, Tally] => [name, tally(group)])
      .sort(([, a], [, b]) => b.tokens - a.tokens);
  }

  return {
    quota: providersIn(store).map((provider) => spendingOn(provider, store, since)),
    total: tally(jobs),
    byTask: by("task").map(([task, figures]) => ({ task, ...figures })),
    byRepo: by("repo").map(([repo, figures]) => ({ repo, ...figures })),
  };
}

function spendingOn(provider: string, store: Store, since: number): Spending {
  const used = quotaShares(store, provider, since);
  const percent = (whose: string): number =>
    Math.round(used?.shares.reduce((sum, share) => sum + (share.by === whose ? share.percent : 0), 0) ?? 0);
  return {
    provider,
    tokens: store.spend.since(provider, since),
    window: used
      ? { name: windowName(used.window), rescuedPercent: percent("bot"), expiredPercent: percent("expired") }
      : null,
  };
}
