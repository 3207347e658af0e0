import type { QuotaWindow } from "../../model/quota.ts";
import { DAY } from "../../model/time.ts";
import { clocksOf, keyOf } from "../../quota/planner/reading.ts";
import { windowName } from "../../quota/windows.ts";
import type { Store } from "../../store/store.ts";
import { countOf, countOutcomes, providersIn } from "../brief/gather.ts";
import { onDay } from "../calendar.ts";
import type { Tone } from "../outcomes.ts";
import type { Chart } from "./blocks.ts";

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const OUTCOME_SERIES: readonly { name: string; tones: [Tone, ...Tone[]] }[] = [
  { name: "Made", tones: ["made"] },
  { name: "Nothing to do", tones: ["quiet"] },
  { name: "Turned back", tones: ["held"] },
  { name: "Failed", tones: ["failed"] },
  { name: "Unfinished", tones: ["unfinished", "waiting"] },
];

/** Quota and outcomes over the seven local days that end now. */
export function weekCharts(store: Store, now: number): Chart[] {
  const days = [-6, -5, -4, -3, -2, -1, 0].map((day) => ({
    since: onDay(now, day) - 1,
    until: onDay(now, day + 1) - 1,
  }));
  const labels = days.map(({ until }) => WEEKDAYS[new Date(until).getDay()] ?? "");
  const readings = store.readings.since(now - 14 * DAY);

  const quota = providersIn(store).map((provider): Chart => {
    const spent = (since: number, until: number): number =>
      store.spend.since(provider, since) - store.spend.since(provider, until);
    const seen = readings.flatMap(({ provider: name, reading: { at, windows } }) => {
      const [window] = name === provider ? clocksOf(windows) : [];
      // A provider may show the old window for a moment after its reset.
      return window && (window.resetsAt ?? Infinity) > at ? { at, window } : [];
    });
    const latest = seen.at(-1)?.window;
    if (!latest) {
      const values = days.map(({ since, until }) => spent(since, until));
      return {
        title: `Tokens of ${provider}`,
        labels,
        unit: "tokens",
        series: [{ name: "Nightshift", colour: "bot", values }],
      };
    }
    const shares = shareOut(
      seen.filter(({ window }) => keyOf(window) === keyOf(latest)),
      spent,
    );
    const series = (
      [
        ["You", "owner"],
        ["Nightshift", "bot"],
        ["Expired unused", "expired"],
      ] as const
    ).map(([name, colour]) => ({
      name,
      colour,
      values: days.map(({ since, until }) => {
        const own = shares.filter(({ at, by }) => by === colour && at > since && at <= until);
        return Math.round(own.reduce((sum, { percent }) => sum + percent, 0));
      }),
    }));
    return { title: `Quota of ${provider}, in % of the ${windowName(latest)} window`, labels, unit: "percent", series };
  });

  const counts = days.map((day) => ({ counts: countOutcomes(store, day) }));
  const series = OUTCOME_SERIES.map(({ name, tones }) => ({
    name,
    colour: tones[0],
    values: counts.map((day) => countOf(day, ...tones)),
  })).filter(({ values }) => values.some(Boolean));
  const charts: Chart[] = [...quota, { title: "Outcomes", labels, unit: "jobs", series }];
  return charts.filter((chart) => chart.series.some(({ values }) => values.some(Boolean)));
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
