import { DAY, formatDuration, MINUTE } from "../../model/time.ts";
import type { Morning, Tick } from "../after-tick.ts";
import { briefAsJson } from "../brief/formats.ts";
import { type Brief, countOf, gatherBrief } from "../brief/gather.ts";
import { shortBrief } from "../brief/lines.ts";
import { localDate, onDay } from "../calendar.ts";
import { shortLine } from "../text.ts";
import { enqueue, flush } from "./outbox.ts";
import type { Message } from "./services.ts";

const BRIEF_KEY = "notify:brief";
const ALERT_KEY = "notify:alert";
const SHIFT_KEY = "notify:shift";

/** Queues what is due and sends it. Gives the time at which something is next due, or Infinity. */
export async function notify(morning: Morning, tick: Tick | undefined): Promise<number> {
  // One transaction, so that a message is queued exactly when it is marked as queued.
  const dueAt = morning.store.database.transaction(() => {
    const alertAt = queueAlert(morning, tick);
    if (tick) queueShift(morning, tick);
    return Math.min(alertAt, queueBrief(morning));
  });
  return Math.min(dueAt, await flush(morning));
}

export function briefMessage(event: Message["event"], brief: Brief): Message {
  return { id: `${event}-${brief.until}`, event, lines: shortBrief(brief), brief: briefAsJson(brief) };
}

/** Once for each local date, at the first tick from the set time on. It covers all since the last one. */
function queueBrief(morning: Morning): number {
  const { store, config, clock } = morning;
  const time = config.notify.brief_at;
  if (!time) return Infinity;
  const now = clock();
  const last = store.state.get<{ date: string; at: number }>(BRIEF_KEY);
  if (last?.date !== localDate(now)) {
    if (now < onDay(now, 0, time)) return onDay(now, 0, time);
    const since = last && last.at < now ? Math.max(last.at, now - 7 * DAY) : now - DAY;
    enqueue(morning, briefMessage("brief", gatherBrief(store, { since, until: now })));
    store.state.set(BRIEF_KEY, { date: localDate(now), at: now });
  }
  return onDay(now, 1, time);
}

/** Once for each unbroken run of failing ticks, when it has lasted long enough. */
function queueAlert(morning: Morning, tick: Tick | undefined): number {
  const { store, config, clock } = morning;
  const now = clock();
  const known = store.state.get<{ since: number; sent?: boolean }>(ALERT_KEY);
  if (!tick) return Infinity;
  if (tick.failures.length === 0) {
    if (known) store.state.remove(ALERT_KEY);
    return Infinity;
  }
  if (known?.sent) return Infinity;

  const since = known?.since ?? now;
  const dueAt = since + config.notify.alert_after_minutes * MINUTE;
  store.state.set(ALERT_KEY, { since, sent: now >= dueAt });
  if (now < dueAt) return dueAt;
  const texts = [
    `Nightshift needs you: it ${now > since ? `has been failing for ${formatDuration(now - since)}` : "is failing"}.`,
    ...tick.failures.slice(0, 3).map((failure) => shortLine(failure, 400)),
    "To check the set-up: nightshift doctor",
  ];
  enqueue(morning, { id: `alert-${since}`, event: "alert", lines: texts.map((text) => ({ text })) });
  return Infinity;
}

/** It starts where the last one ended, so the results of a shift that was killed come with the next. */
function queueShift(morning: Morning, tick: Tick): void {
  const { store, config, clock } = morning;
  if (!config.notify.each_shift) return;
  const now = clock();
  const last = store.state.get<number>(SHIFT_KEY) ?? 0;
  store.state.set(SHIFT_KEY, now);
  const brief = gatherBrief(store, { since: now - last < DAY ? last : tick.startedAt - 1, until: now });
  if (countOf(brief, "made", "quiet", "held", "failed", "waiting") > 0) enqueue(morning, briefMessage("shift", brief));
}
