import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { resolvePath } from "../../config/home.ts";
import { describeError } from "../../model/errors.ts";
import { DAY, HOUR } from "../../model/time.ts";
import type { Morning, Tick } from "../after-tick.ts";
import { type Brief, gatherBrief } from "../brief/gather.ts";
import { onDay } from "../calendar.ts";
import { dailyFile, dailySection, writeSection } from "./daily.ts";

const KEY = "feed";
const ATOM_DAYS = 14;

/** Rewrites the feeds after work, and hourly, since people merge and close things. Gives the time of the next. */
export async function refreshFeeds(morning: Morning, tick: Tick | undefined): Promise<number> {
  const { home, config, store, clock, outbound } = morning;
  const now = clock();
  const settings = JSON.stringify(config.feed);
  const last = store.state.get<{ at: number; settings: string }>(KEY);
  const dueAfter = (at: number): number => Math.min(at + HOUR, onDay(at, 1));
  const isFresh = last?.settings === settings && last.at <= now && now < dueAfter(last.at);
  if (isFresh && !tick?.jobs.length) return dueAfter(last.at);
  store.state.set(KEY, { at: now, settings });

  async function writeAtom(): Promise<void> {
    const file = resolvePath(config.feed.atom ?? join(home.reports, "nightshift.atom"), home.dir);
    const { atomFeed } = await import("./atom.ts");
    const ofDays = (days: number): Promise<Brief> =>
      outbound.scrubData(gatherBrief(store, { since: now - days * DAY, until: now }));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.partial`, atomFeed(await ofDays(1), await ofDays(ATOM_DAYS), home.dir));
    renameSync(`${file}.partial`, file);
  }

  async function writeDaily(): Promise<void> {
    if (!config.feed.daily) return;
    const file = dailyFile(resolvePath(config.feed.daily, home.dir), now);
    const open = await morning.openOffers();
    if (open.length > 0 || existsSync(file)) writeSection(file, outbound.redact(dailySection(open)));
  }

  for (const [name, write] of Object.entries({ Atom: writeAtom, daily: writeDaily })) {
    await write().catch((error) => morning.warn(`The ${name} feed was left as it was: ${describeError(error)}`));
  }
  return dueAfter(now);
}
