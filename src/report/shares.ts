import type { QuotaWindow } from "../model/quota.ts";
import { clocksOf, keyOf } from "../quota/planner/reading.ts";
import type { Store } from "../store/store.ts";

/** What became of a provider's longest window. Undefined when it has no reading since then, as a budget never has. */
export function quotaShares(
  store: Store,
  provider: string,
  since: number,
): { window: QuotaWindow; shares: Share[] } | undefined {
  const seen = store.readings.since(since).flatMap(({ provider: name, reading: { at, windows } }) => {
    const [window] = name === provider ? clocksOf(windows) : [];
    // A provider may show the old window for a moment after its reset.
    return window && (window.resetsAt ?? Infinity) > at ? { at, window } : [];
  });
  const latest = seen.at(-1)?.window;
  if (!latest) return undefined;
  const shares = shareOut(
    seen.filter(({ window }) => keyOf(window) === keyOf(latest)),
    (from, until) => store.spend.since(provider, from) - store.spend.since(provider, until),
  );
  return { window: latest, shares };
}

interface Share {
  at: number;
  by: "owner" | "bot" | "expired";
  percent: number;
}

/** A rise between two readings is ours if we spent in that time. What a window had left at its reset has expired. */
function shareOut(
  seen: readonly { at: number; window: QuotaWindow }[],
  spent: (since: number, until: number) => number,
): Share[] {
  return seen.flatMap(({ at, window }, index): Share[] => {
    const before = seen[index - 1];
    if (!before) return [];
    const { usedPercent, resetsAt } = before.window;
    const by = spent(before.at, at) > 0 ? "bot" : "owner";
    if (resetsAt === null || resetsAt > at) return [{ at, by, percent: Math.max(0, window.usedPercent - usedPercent) }];
    const expired: Share = { at: resetsAt, by: "expired", percent: 100 - usedPercent };
    return [expired, { at, by, percent: window.usedPercent }];
  });
}
