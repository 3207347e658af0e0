import { DAY, HOUR, MINUTE } from "../../model/time.ts";

/** A running mean for each UTC hour of the week, and a quicker one for each hour of the day. Null: not yet seen. */
interface Profile {
  week: (number | null)[];
  day: (number | null)[];
}

/** When the owner works and when this machine is awake. */
export interface Routine {
  /** The owner's points per hour. */
  use: Profile;
  /** The share of each hour in which ticks came. */
  awake: Profile;
  /** The owner's points in an hour of work. */
  pace: number;
  /** The share of the owner's use that came at unusual hours. */
  surprise: number;
  /** How many points those two rest on. */
  weight: number;
  /** The hour that is being filled. */
  hour: { use: number; awake: number };
}

export interface Forecast {
  /** The points that the owner is expected to use. */
  points: number;
  /** The hours in which they may be at work, each counted by how plausible that is. */
  hoursAtRisk: number;
}

const WEEK_HOURS = 168;
/** A longer wait for a reading means that the machine slept. */
export const LONGEST_WAKING_GAP = 35 * MINUTE;
/** How often cron starts a tick. */
export const TICK = 15 * MINUTE;
const PACE_MEMORY_POINTS = 250;
/** How much the latest week counts in an hour of the week, and the latest day in an hour of the day. */
const LEARNING_RATE = { week: 0.3, day: 0.25 };
const RISK = {
  /** An hour counts in full once it sees a third of the owner's pace, by both profiles. */
  perUse: 1.5,
  /** What use in the next or the previous hour counts for. */
  nearby: 0.5,
  /** The share of their pace that is assumed of an hour of the week that has not been seen. */
  unseen: 0.3,
  /** No hour is safe, and the more often the owner has surprised us the less so. */
  least: 0.08,
  perSurprise: 1.2,
};
/** How long an owner who is at work is expected to stay. */
const STAY_HOURS = 2;

/** The points per hour that would fill a window in a normal amount of work. */
export function fillingPace(windowMinutes: number): number {
  return 100 / Math.max(5, windowMinutes / 60 / 4);
}

export function noRoutine(windowMinutes: number): Routine {
  const blank = (): Profile => ({ week: Array(WEEK_HOURS).fill(null), day: Array(24).fill(null) });
  return {
    use: blank(),
    awake: blank(),
    pace: fillingPace(windowMinutes),
    surprise: 0.5,
    weight: 5,
    hour: { use: 0, awake: 0 },
  };
}

/** Spreads the owner's points evenly over the time between two readings. */
export function addInterval(routine: Routine, from: number, to: number, points: number): Routine {
  const awakeUntil = to - from <= LONGEST_WAKING_GAP ? to : from + TICK;
  let next = routine;
  for (let start = Math.max(from, to - 7 * DAY); start < to; ) {
    const hour = hourOf(start);
    const end = Math.min(to, (hour + 1) * HOUR);
    const use = next.hour.use + (points * (end - start)) / (to - from);
    const awake = next.hour.awake + Math.max(0, Math.min(end, awakeUntil) - start) / HOUR;
    next = { ...next, hour: { use, awake } };
    if (end % HOUR === 0) next = closeHour(next, hour);
    start = end;
  }
  return next;
}

function closeHour(routine: Routine, index: number): Routine {
  const { use, awake, pace, surprise, hour } = routine;
  // Weighted by use, so that the many idle hours do not water the figures down.
  const weight = Math.min(PACE_MEMORY_POINTS, routine.weight + hour.use);
  const share = Math.min(1, hour.use / weight);
  return {
    use: blend(use, index, hour.use),
    awake: blend(awake, index, hour.awake),
    pace: pace + share * (hour.use - pace),
    surprise: surprise + share * (1 - usualness(routine, index) - surprise),
    weight,
    hour: { use: 0, awake: 0 },
  };
}

function blend({ week, day }: Profile, index: number, value: number): Profile {
  const into = (means: Profile["week"], rate: number): Profile["week"] => {
    const mean = means[index % means.length] ?? value;
    return means.with(index % means.length, Math.round(1000 * (mean + rate * (value - mean))) / 1000);
  };
  return { week: into(week, LEARNING_RATE.week), day: into(day, LEARNING_RATE.day) };
}

/** From 0 to 1: how usual it is for the owner to work in or next to this hour. An hour not yet seen may well be. */
function usualness({ use: { week, day }, pace }: Routine, hour: number): number {
  const daily = day[hour % 24] ?? pace;
  const weekly = week[hour % WEEK_HOURS] ?? Math.max(daily, RISK.unseen * pace);
  const nearby = Math.max(day[(hour + 1) % 24] ?? 0, day[(hour + 23) % 24] ?? 0);
  return Math.min(1, (RISK.perUse * (weekly + Math.max(daily, RISK.nearby * nearby))) / pace);
}

/** `presence`, from 0 to 1, is how surely the owner is at work at `from`. */
export function forecast(routine: Routine, from: number, to: number, presence: number): Forecast {
  const { use, pace, surprise } = routine;
  const leastRisk = RISK.least + RISK.perSurprise * surprise ** 2;
  const total = { points: 0, hoursAtRisk: 0 };
  let staying = presence;
  for (let start = from; start < to; ) {
    const hour = hourOf(start);
    const end = Math.min(to, (hour + 1) * HOUR);
    const hours = (end - start) / HOUR;
    const daily = use.day[hour % 24] ?? pace / 2;
    const weekly = use.week[hour % WEEK_HOURS] ?? daily;
    total.points += hours * Math.max((2 * weekly + daily) / 3, staying * pace);
    total.hoursAtRisk += hours * Math.min(1, Math.max(leastRisk + usualness(routine, hour), staying));
    staying *= 1 - hours / STAY_HOURS;
    start = end;
  }
  return total;
}

/** The time between `from` and `to` in which ticks can be counted on. */
export function awakeTime({ awake }: Routine, from: number, to: number): number {
  let total = 0;
  for (let start = from; start < to; ) {
    const hour = hourOf(start);
    const end = Math.min(to, (hour + 1) * HOUR);
    const daily = awake.day[hour % 24] ?? 1;
    total += (end - start) * Math.min(daily, awake.week[hour % WEEK_HOURS] ?? daily);
    start = end;
  }
  return total;
}

/** As a small integer, whose remainders are much quicker than those of a float. */
function hourOf(time: number): number {
  return (time / HOUR) | 0;
}
