import { MINUTE } from "../../src/model/time.ts";

/** The simulated world moves five minutes at a time. */
export const STEP_MINUTES = 5;
export const HOUR_STEPS = 60 / STEP_MINUTES;
export const DAY_STEPS = 24 * HOUR_STEPS;
export const WEEK_STEPS = 7 * DAY_STEPS;

const A_MONDAY = Date.UTC(2027, 0, 4);

export function timeOf(step: number): number {
  return A_MONDAY + step * STEP_MINUTES * MINUTE;
}
