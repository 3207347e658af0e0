import { PLANS, type Subscription } from "./account.ts";
import { PEOPLE, type Person } from "./people.ts";

export interface Suite {
  seeds: number[];
  rows: { name: string; plan: Subscription; person: Person }[];
}

function cross(plans: Record<string, Subscription>, people: Record<string, Person>): Suite["rows"] {
  return Object.entries(plans).flatMap(([planName, plan]) =>
    Object.entries(people).map(([personName, person]) => ({ name: `${planName} ${personName}`, plan, person })),
  );
}

const { office, evenings, heavy } = PEOPLE;

/** Other people and plans, on which the planner's constants were chosen along with the standard ones. */
const varied = cross(
  {
    tight: { cap: 350, drainMinutes: 120, maxLanes: 1 },
    roomy: { cap: 1400, drainMinutes: 300, maxLanes: 3 },
    slow: { cap: 700, drainMinutes: 600, maxLanes: 1 },
    "uncapped-fast": { cap: Infinity, drainMinutes: 200, maxLanes: 2 },
  },
  {
    owl: { load: 0.4, weekday: [22, 29], weekend: [23, 30], showsUp: [0.85, 0.5], spread: 0.3 },
    weekender: { load: 0.25, weekday: [20, 22], weekend: [8, 21], showsUp: [0.2, 0.95], spread: 0.3 },
    erratic: { ...evenings, load: 0.35, spread: 0.5, shift: (_, dice) => 24 * dice.uniform() },
    mover: { ...office, shift: (day) => (day < 38 ? 0 : 10) },
  },
);

/** Run only to report a figure. Choosing a constant by these rows would spoil them. */
const heldOut = cross(
  {
    mini: { cap: 420, drainMinutes: 90, maxLanes: 2 },
    team: { cap: 1100, drainMinutes: 400, maxLanes: 3 },
    steady: { cap: 650, drainMinutes: 330, maxLanes: 1 },
    "uncapped-wide": { cap: Infinity, drainMinutes: 1000, maxLanes: 6 },
  },
  {
    tokyo: { load: 0.55, weekday: [0, 10], weekend: [2, 7], showsUp: [0.9, 0.3], spread: 0.3 },
    rota: { ...office, weekday: [6, 14], showsUp: [0.8, 0.6], shift: (day) => 8 * (Math.floor(day / 7) % 3) },
    sprinter: { load: 0.3, weekday: [15, 19], weekend: [13, 22], showsUp: [0.45, 0.45], spread: 0.55 },
    promoted: { ...heavy, load: 0.5, shift: () => 7, effort: (day) => (day < 45 ? 1 : 2.2) },
  },
);

const conditions = cross(
  {
    lagging: { ...PLANS.medium, lagMinutes: 10 },
    "lagging-uncapped": { ...PLANS.uncapped, lagMinutes: 10 },
    "long-steps": { ...PLANS.medium, longestStepMinutes: 20 },
    "long-steps-uncapped": { ...PLANS.uncapped, longestStepMinutes: 20 },
    monthly: { cap: 2500, days: 30, drainMinutes: 240, maxLanes: 2 },
    "monthly-only": { cap: 1000, days: 30, longOnly: true, drainMinutes: 240, maxLanes: 2 },
    sleeping: { ...PLANS.medium, asleep: [0, 8] },
    trickle: { cap: 500, drainMinutes: 2000, maxLanes: 1 },
    "peak-prices": { ...PLANS.uncapped, peak: [6, 10] },
    billable: { ...PLANS.medium, billable: true },
    "billable-uncapped": { ...PLANS.uncapped, billable: true },
    "billable-lagging": { ...PLANS.small, billable: true, lagMinutes: 10 },
  },
  { office, evenings },
);

export const SUITES: Record<string, Suite> = {
  standard: { seeds: [1, 2, 3, 4, 5, 6], rows: cross(PLANS, PEOPLE) },
  varied: { seeds: [11, 12, 13, 14], rows: varied },
  conditions: { seeds: [21, 22, 23, 24], rows: conditions },
  "held-out": { seeds: [101, 102, 103, 104, 105, 106], rows: heldOut },
};
