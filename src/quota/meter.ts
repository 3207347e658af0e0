import type { Reading } from "../model/quota.ts";
import { type Clock, formatDuration, HOUR, MINUTE } from "../model/time.ts";
import { QuotaFault } from "./fault.ts";
import type { SeenWindow } from "./holds.ts";
import type { Measurement, Memory } from "./memory.ts";
import type { Provider } from "./providers/provider.ts";
import { sameWindow, tidyWindows, windowName } from "./windows.ts";

const FIRST_BACK_OFF = 20 * MINUTE;
const LONGEST_BACK_OFF = 4 * HOUR;
/** How long one failed read answers for every lane, and how long a run's event counts as news. */
const RECENT = MINUTE;

/** Decides when a provider is read. */
export interface Meter {
  /** A reading that can be acted on. Throws when there is none. */
  measure(botTokens: number): Promise<Measurement>;
  /** Takes in what a running agent saw. */
  note(windows: readonly SeenWindow[]): void;
}

interface MeterParts {
  provider: Provider;
  memory: Memory;
  clock: Clock;
  /** Is given each new reading, once. */
  onReading(measurement: Measurement): void;
}

export function createMeter({ provider, memory, clock, onReading }: MeterParts): Meter {
  const { pace } = provider;
  let hasRead = false;
  let inFlight: Promise<Measurement> | undefined;
  let failure: { error: unknown; at: number } | undefined;
  let event: { windows: readonly SeenWindow[]; at: number } | undefined;

  /** False too when the clock has been set back. */
  const within = (at: number, span: number): boolean => clock() >= at && clock() - at < span;

  function keep(measurement: Measurement): Measurement {
    memory.latest.set(measurement);
    // A reading that is out of date on arrival would teach nothing true.
    if (!endedWindow(measurement.reading, measurement.reading.at)) onReading(measurement);
    return measurement;
  }

  async function read(botTokens: number): Promise<Measurement> {
    const readAt = clock();
    let reading: Reading;
    try {
      reading = await provider.read(readAt);
    } catch (error) {
      failure = { error, at: clock() };
      if (error instanceof QuotaFault) backOff(error);
      throw obstacle() ?? error;
    }
    hasRead = true;
    memory.backOff.set(null);
    return keep({ reading, botTokens, readAt });
  }

  function backOff({ message: cause, kind, reach, waitMs }: QuotaFault): void {
    if (waitMs === undefined) {
      // A reply that was of no use still counts as a read.
      const counts = pace.outlivesProcess && kind === "no-data" && reach === "passing";
      if (counts) memory.backOff.set({ cause, until: clock() + pace.idle, strikes: 0 });
      return;
    }
    const strikes = (memory.backOff.get()?.strikes ?? 0) + 1;
    const wait = Math.min(LONGEST_BACK_OFF, Math.max(waitMs, FIRST_BACK_OFF * 2 ** (strikes - 1)));
    memory.backOff.set({ cause, until: clock() + wait, strikes });
  }

  /** Why the provider is not to be asked now. */
  function obstacle(): unknown {
    const pause = memory.backOff.get();
    const left = (pause?.until ?? 0) - clock();
    if (pause && left > 0 && left <= LONGEST_BACK_OFF) {
      return new QuotaFault("throttled", `${pause.cause}; the next try is in ${formatDuration(left)}`);
    }
    return failure && within(failure.at, RECENT) ? failure.error : undefined;
  }

  /** Events are taken in here and not as they come, since only a caller knows what running steps have spent. */
  function latest(botTokens: number): Measurement | null {
    const last = hasRead || pace.outlivesProcess ? memory.latest.get() : null;
    const news = event;
    event = undefined;
    if (!last || !news || !within(news.at, RECENT) || news.at < last.reading.at) return last;
    const reading = renewed(last.reading, news.windows, news.at);
    return reading ? keep({ ...last, reading, botTokens }) : last;
  }

  function isOutrun(last: Measurement, botTokens: number): boolean {
    return !within(last.readAt, pace.idle) || (botTokens > last.botTokens && !within(last.reading.at, pace.busy));
  }

  function isDue(last: Measurement, botTokens: number): boolean {
    const hasEnded = endedWindow(last.reading, clock()) !== undefined;
    return isOutrun(last, botTokens) || (hasEnded && !within(last.readAt, pace.busy));
  }

  async function current(botTokens: number): Promise<Measurement> {
    const last = latest(botTokens);
    if (last && !isDue(last, botTokens)) return last;
    try {
      const reason = obstacle();
      if (reason) throw reason;
      inFlight ??= read(botTokens).finally(() => {
        inFlight = undefined;
      });
      return await inFlight;
    } catch (error) {
      // Only the reading of quota is rationed, so one that a run has just renewed still holds.
      const rationed = error instanceof QuotaFault && error.kind === "throttled";
      if (rationed && last && within(last.reading.at, pace.busy)) return last;
      throw error;
    }
  }

  return {
    async measure(botTokens) {
      let measurement = await current(botTokens);
      // The machine slept during the read, or it was another lane's and began before our latest spend.
      if (isOutrun(measurement, botTokens)) measurement = await current(botTokens);
      const ended = endedWindow(measurement.reading, clock());
      if (ended) throw new QuotaFault("no-data", `The reading is stale: its ${ended} window has already ended`);
      return measurement;
    },
    note(windows) {
      event = { windows, at: clock() };
    },
  };
}

function endedWindow(reading: Reading, now: number): string | undefined {
  const ended = reading.windows.find(({ resetsAt }) => resetsAt !== null && resetsAt <= now);
  return ended && windowName(ended);
}

/** Undefined unless the event gives a figure for every account-wide window. */
function renewed(reading: Reading, seen: readonly SeenWindow[], at: number): Reading | undefined {
  const windows = [];
  for (const window of reading.windows) {
    const news = seen.find((other) => sameWindow(other, window));
    const usedPercent = news?.usedPercent ?? null;
    if (news && usedPercent !== null && usedPercent >= 0) windows.push({ ...news, usedPercent });
    else if (window.scope === undefined) return undefined;
    else windows.push(window);
  }
  return { ...reading, at, windows: tidyWindows(windows, at) };
}
