import { DAY } from "../../model/time.ts";
import { windowName } from "../../quota/windows.ts";
import type { Store } from "../../store/store.ts";
import { countOf, countOutcomes, providersIn } from "../brief/gather.ts";
import { onDay } from "../calendar.ts";
import type { Tone } from "../outcomes.ts";
import { quotaShares } from "../shares.ts";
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

  const quota = providersIn(store).map((provider): Chart => {
    const used = quotaShares(store, provider, now - 14 * DAY);
    if (!used) {
      const values = days.map(
        ({ since, until }) => store.spend.since(provider, since) - store.spend.since(provider, until),
      );
      return {
        title: `Tokens of ${provider}`,
        labels,
        unit: "tokens",
        series: [{ name: "Nightshift", colour: "bot", values }],
      };
    }
    const { window: latest, shares } = used;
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
