import { DAY_STEPS, HOUR_STEPS, STEP_MINUTES, timeOf, WEEK_STEPS } from "./calendar.ts";

/** Quota is counted in units: 100 units fill one five-hour window. */
export interface Subscription {
  /** The long window's cap in units. Infinity when there is only a five-hour window. */
  cap: number;
  /** How long one agent takes to spend 100 units. */
  drainMinutes: number;
  maxLanes: number;
  /** The long window's length. A week unless given. */
  days?: number;
  /** There is no five-hour window. */
  longOnly?: boolean;
  /** Use past a limit is charged, so that each wall is a bill. */
  billable?: boolean;
  /** The percentages shown are this old. */
  lagMinutes?: number;
  /** An agent's step lasts up to this long. It cannot be stopped, and its tokens are known only when it ends. */
  longestStepMinutes?: number;
  /** A token costs twice as much each day from the first hour (UTC) to the second. */
  peak?: readonly [number, number];
  /** The machine sleeps each day from the first hour (UTC) to the second. Running steps pause. */
  asleep?: readonly [number, number];
}

export const PLANS = {
  small: { cap: 500, drainMinutes: 60, maxLanes: 1 },
  medium: { cap: 900, drainMinutes: 240, maxLanes: 2 },
  large: { cap: 500, drainMinutes: 800, maxLanes: 4 },
  uncapped: { cap: Infinity, drainMinutes: 800, maxLanes: 4 },
} satisfies Record<string, Subscription>;

export interface ShownWindow {
  minutes: number;
  usedPercent: number;
  resetsAt: number | null;
}

export const SHORT_STEPS = 5 * HOUR_STEPS;

export function longSteps({ days }: Subscription): number {
  return days ? days * DAY_STEPS : WEEK_STEPS;
}

/** One limit, with what it held at the start of each recent step. */
class Meter {
  used = 0;
  private past: number[] = [];

  constructor(
    readonly cap: number,
    readonly steps: number,
    public ends: number | null,
  ) {}

  restart(ends: number | null): void {
    [this.used, this.past, this.ends] = [0, [], ends];
  }

  record(lagSteps: number): void {
    if (this.past.push(this.used) > lagSteps + 1) this.past.shift();
  }

  show(): ShownWindow {
    return {
      minutes: this.steps * STEP_MINUTES,
      usedPercent: Math.floor(100 * ((this.past[0] ?? 0) / this.cap) + 1e-9),
      resetsAt: this.ends === null ? null : timeOf(this.ends),
    };
  }
}

/** The provider's side of a subscription. */
export class Account {
  private readonly short: Meter;
  private readonly long: Meter;
  private readonly lagSteps: number;

  constructor(plan: Subscription, firstStep: number) {
    this.short = new Meter(plan.longOnly ? Infinity : 100, SHORT_STEPS, null);
    this.long = new Meter(plan.cap, longSteps(plan), firstStep);
    this.lagSteps = (plan.lagMinutes ?? 0) / STEP_MINUTES;
  }

  begin(step: number): void {
    if (step === this.short.ends) this.short.restart(null);
    if (step === this.long.ends) this.long.restart(step + this.long.steps);
    this.short.record(this.lagSteps);
    this.long.record(this.lagSteps);
  }

  /** Returns how many of the units were granted. */
  spend(units: number, step: number): number {
    const { short, long } = this;
    const granted = Math.max(0, Math.min(units, short.cap - short.used, long.cap - long.used));
    if (granted > 0) short.ends ??= step + short.steps; // a short window opens on first use
    short.used += granted;
    long.used += granted;
    return granted;
  }

  show(): ShownWindow[] {
    return [this.short, this.long].filter((meter) => Number.isFinite(meter.cap)).map((meter) => meter.show());
  }
}
