import { Account, longSteps, SHORT_STEPS, type ShownWindow, type Subscription } from "./account.ts";
import { DAY_STEPS, HOUR_STEPS, STEP_MINUTES, timeOf, WEEK_STEPS } from "./calendar.ts";
import { createDice } from "./dice.ts";
import { demandOf, type Person } from "./people.ts";

/** All that a policy sees, which is what the real bot sees. */
export interface Sight {
  now: number;
  windows: ShownWindow[];
  botTokens: number;
  maxLanes: number;
  billable?: boolean;
}

export interface Policy {
  /** Called every 15 minutes, and whenever a step ends. Returns how many agents may run. */
  decide(sight: Sight): number;
}

export interface Score {
  /** The share of the quota that expires without a bot which the bot used, less what it took from the person. */
  harvest: number;
  /** The share of the person's demand that is refused only because of the bot. A good week offsets no bad one. */
  harm: number;
  /** How many times a week the bot runs into a limit, which loses the running steps' work. */
  walls: number;
}

export const TOKENS_PER_LANE_STEP = 250_000;
const TICK_STEPS = 3;

/** The steps of one run. Harvest is scored from `scored` on, and harm from the first. */
interface Span {
  first: number;
  scored: number;
  end: number;
}

interface Life {
  refusedByWeek: number[];
  wanted: number;
  scoredPerson: number;
  scoredBot: number;
  cutOff: number;
}

interface AgentStep {
  stepsLeft: number;
  units: number;
  tokens: number;
}

export function score(createPolicy: () => Policy, plan: Subscription, person: Person, seeds: number[]): Score {
  const period = longSteps(plan);
  const [unscored, periods] = period > WEEK_STEPS ? [1, 5] : [2, 10];
  const sum = { gained: 0, expiring: 0, harmed: 0, wanted: 0, walls: 0 };
  for (const seed of seeds) {
    const first = HOUR_STEPS * Math.floor(createDice(seed * 7919).uniform() * 168); // the reset falls on any hour
    const span = { first, scored: first + unscored * period, end: first + periods * period };
    const steps = periods * period + WEEK_STEPS;
    const total = person.load * (Number.isFinite(plan.cap) ? plan.cap : 900) * (steps / period);
    const demand = demandOf(person, total, seed, steps);
    const alone = live(plan, demand, span, seed, null);
    const shared = live(plan, demand, span, seed + 1, createPolicy());
    const capacity = Math.min(plan.cap, plan.longOnly ? Infinity : (100 * period) / SHORT_STEPS);
    sum.gained += shared.scoredBot + shared.scoredPerson - alone.scoredPerson;
    sum.expiring += capacity * (periods - unscored) - alone.scoredPerson;
    for (const [week, refused] of shared.refusedByWeek.entries()) {
      sum.harmed += Math.max(0, refused - (alone.refusedByWeek[week] ?? 0));
    }
    sum.walls += shared.cutOff / ((periods * period) / WEEK_STEPS) / seeds.length;
    sum.wanted += alone.wanted;
  }
  return { harvest: sum.gained / sum.expiring, harm: sum.harmed / sum.wanted, walls: sum.walls };
}

export function live(plan: Subscription, demand: Float64Array, span: Span, seed: number, policy: Policy | null): Life {
  const dice = createDice(seed);
  const account = new Account(plan, span.first);
  const { maxLanes, billable, longestStepMinutes } = plan;
  const stepLength = (): number =>
    longestStepMinutes ? 1 + Math.floor((dice.uniform() * longestStepMinutes) / STEP_MINUTES) : 1;
  const life: Life = { refusedByWeek: [], wanted: 0, scoredPerson: 0, scoredBot: 0, cutOff: 0 };
  let running: AgentStep[] = [];
  let stepEnded = false;
  let tokens = 0;

  for (let step = span.first; step < span.end; step++) {
    account.begin(step);
    const awake = !isDuring(plan.asleep, step);
    if (policy && awake && (stepEnded || (running.length === 0 && step % TICK_STEPS === 0))) {
      const sight = { now: timeOf(step), windows: account.show(), botTokens: Math.round(tokens), maxLanes, billable };
      const lanes = Math.min(maxLanes, policy.decide(sight));
      while (running.length < lanes) running.push({ stepsLeft: stepLength(), units: 0, tokens: 0 });
      stepEnded = false;
    }
    const wanted = demand[step] ?? 0;
    const served = account.spend(wanted, step);
    const week = Math.floor((step - span.first) / WEEK_STEPS);
    life.wanted += wanted;
    life.refusedByWeek[week] = (life.refusedByWeek[week] ?? 0) + wanted - served;
    if (step >= span.scored) life.scoredPerson += served;
    if (!awake) continue;

    const unitsPerLaneStep = ((isDuring(plan.peak, step) ? 200 : 100) * STEP_MINUTES) / plan.drainMinutes;
    const asked = running.reduce((units) => units + unitsPerLaneStep * dice.aroundOne(0.4), 0);
    const burned = account.spend(asked, step);
    const counted = Math.round((burned / unitsPerLaneStep) * TOKENS_PER_LANE_STEP * dice.aroundOne(0.15));
    const cutOff = burned < asked - 1e-9;
    if (cutOff && (burned > 0 || billable || running.some((agent) => agent.units > 0))) life.cutOff++;
    for (const agent of running) {
      agent.units += burned / running.length;
      agent.tokens += counted / running.length;
      agent.stepsLeft = cutOff ? 0 : agent.stepsLeft - 1;
      if (agent.stepsLeft > 0) continue;
      stepEnded = true;
      tokens += agent.tokens;
      if (!cutOff && step >= span.scored) life.scoredBot += agent.units;
    }
    if (stepEnded) running = running.filter((agent) => agent.stepsLeft > 0);
  }
  return life;
}

function isDuring(hours: readonly [number, number] | undefined, step: number): boolean {
  if (!hours) return false;
  const hoursSince = ((step % DAY_STEPS) / HOUR_STEPS - hours[0] + 24) % 24;
  return hoursSince < (hours[1] - hours[0] + 24) % 24;
}
