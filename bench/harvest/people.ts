import { DAY_STEPS, HOUR_STEPS } from "./calendar.ts";
import { createDice, type Dice } from "./dice.ts";

/** From and to, in hours after midnight UTC. They may pass 24 or be negative. */
type Hours = readonly [number, number];

export interface Person {
  /** Mean demand as a share of the long window's cap (of 900 units a week where there is none). */
  load: number;
  weekday: Hours;
  weekend: Hours;
  /** The chance of working on a weekday, and on a day of the weekend. */
  showsUp: readonly [number, number];
  /** How much one week differs from the next. */
  spread: number;
  /** How many hours later than usual the given day's work falls. */
  shift?: (day: number, dice: Dice) => number;
  /** How many times the usual amount the given day's work is. */
  effort?: (day: number) => number;
}

export const PEOPLE = {
  office: { load: 0.45, weekday: [9, 18], weekend: [11, 16], showsUp: [0.95, 0.1], spread: 0.25 },
  evenings: { load: 0.2, weekday: [19, 24], weekend: [10, 20], showsUp: [0.6, 0.7], spread: 0.35 },
  heavy: { load: 0.75, weekday: [8, 22], weekend: [10, 18], showsUp: [1, 0.6], spread: 0.2 },
} satisfies Record<string, Person>;

/** What the person asks for at each step, `total` units in all. */
export function demandOf(person: Person, total: number, seed: number, steps: number): Float64Array {
  const dice = createDice(seed);
  const demand = new Float64Array(steps);
  let weekFactor = 1;
  for (let day = 0; day < steps / DAY_STEPS; day++) {
    if (day % 7 === 0) weekFactor = dice.aroundOne(person.spread);
    const weekend = day % 7 >= 5;
    if (dice.uniform() > person.showsUp[weekend ? 1 : 0]) continue;
    const shift = person.shift?.(day, dice) ?? 0;
    const stepAround = (hour: number): number =>
      day * DAY_STEPS + Math.round((hour + shift + 0.6 * dice.normal()) * HOUR_STEPS);
    const hours = weekend ? person.weekend : person.weekday;
    const [from, to] = [stepAround(hours[0]), Math.min(steps, stepAround(hours[1]))];
    const level = weekFactor * dice.aroundOne(0.35) * (person.effort?.(day) ?? 1);
    let busy = true;
    for (let step = from; step < to; step++) {
      if (dice.uniform() < (busy ? 0.08 : 0.12)) busy = !busy;
      if (busy && step >= 0) demand[step] = (demand[step] ?? 0) + level * dice.aroundOne(0.6);
    }
  }
  const scale = total / demand.reduce((sum, units) => sum + units, 0);
  return demand.map((units) => units * scale);
}
