import { MINUTE } from "../../model/time.ts";

/** What our own work costs and how fast it goes. Points are percent of the finest window. */
export interface Costs {
  /** Points per token. The highest is the one to fear where a mistake is billed: some plans charge more at peak hours. */
  price: { usual: number; highest: number } | null;
  /** Tokens per millisecond with every lane busy. */
  speed: number | null;
  /** How long agents usually run before the quota is read again. */
  stepTime: number;
  /** How far the readings run behind our work. */
  lag: number;
  /** The recent samples behind those four. */
  samples: { prices: number[]; speeds: number[]; stepTimes: number[]; lags: number[] };
  /** The burn whose price is being measured. */
  burn: { points: number; tokens: number };
  /** The stretch of work whose speed is being measured. */
  stretch: { tokens: number; ms: number; stepTime: number };
}

const SAMPLES_KEPT = 20;
/** Percentages are whole, so a smaller movement says little. */
const FIRST_PRICE_POINTS = 3;
const PRICE_POINTS = 8;
/** Beside fewer tokens, a little work by the owner would give a price so high that nothing ran to correct it. */
const PRICE_TOKENS = 100_000;
/** No window is taken to hold under half a million tokens. Faster movement is the owner's, working beside us. */
export const DEAREST_PRICE = 100 / 500_000;
/** No known plan charges more than this multiple at peak hours. */
export const PEAK_MULTIPLE = 3;
/** Longer than any lag is taken to be. Past it, readings that stand still would hold work back for days. */
const LONGEST_LAG = 30 * MINUTE;
/** A stretch ends sooner where many lanes would fill a window before it had shown their full speed. */
const STRETCH = { ms: 30 * MINUTE, points: 30, leastMs: 5 * MINUTE };
/** Rounding alone looks like a lag of a minute or two. */
const LEAST_LAG = 2.5 * MINUTE;
const LAG_MARGIN = 1.1;

export const NO_COSTS: Costs = {
  price: null,
  speed: null,
  stepTime: 0,
  lag: 0,
  samples: { prices: [], speeds: [], stepTimes: [], lags: [] },
  burn: { points: 0, tokens: 0 },
  stretch: { tokens: 0, ms: 0, stepTime: 0 },
};

export function addToBurn(costs: Costs, points: number, tokens: number): Costs {
  const spent = costs.burn.tokens + tokens;
  const burn = { points: Math.min(costs.burn.points + points, 1 + spent * DEAREST_PRICE), tokens: spent };
  if (costs.samples.prices.length > 0 || burn.points < FIRST_PRICE_POINTS || burn.tokens < PRICE_TOKENS) {
    return { ...costs, burn };
  }
  const first = burn.points / burn.tokens;
  // Part way through a burn, a lagging reading makes the price look far too low.
  return { ...costs, burn, price: { usual: first, highest: PEAK_MULTIPLE * first } };
}

/** Whole burns are priced, because within one the percentages and our count of tokens run ahead of each other. */
export function endBurn(costs: Costs, tokensNeverShown: number): Costs {
  const { points } = costs.burn;
  const tokens = Math.max(costs.burn.tokens / 2, costs.burn.tokens - tokensNeverShown);
  if (points < PRICE_POINTS || tokens < PRICE_TOKENS) return costs;
  const prices = keep(costs.samples.prices, points / tokens);
  // The owner's work can only add to a burn's price, so the cheaper burns are the true ones.
  const usual = quantile(prices, 0.2);
  const price = { usual, highest: Math.min(Math.max(...prices), PEAK_MULTIPLE * usual) };
  return { ...costs, price, samples: { ...costs.samples, prices }, burn: NO_COSTS.burn };
}

/** For a burn that the readings have had time to show. One too small to be priced can still disprove the price. */
export function settleBurn(costs: Costs): Costs {
  const { burn, price, samples } = costs;
  const isDisproved = burn.points < PRICE_POINTS && burn.tokens * (price?.usual ?? 0) > PEAK_MULTIPLE * PRICE_POINTS;
  return isDisproved
    ? { ...costs, price: null, samples: { ...samples, prices: [] }, burn: NO_COSTS.burn }
    : endBurn(costs, 0);
}

export function addToStretch(costs: Costs, tokens: number, ms: number): Costs {
  const { stretch: before, samples } = costs;
  const stretch = { tokens: before.tokens + tokens, ms: before.ms + ms, stepTime: Math.max(before.stepTime, ms) };
  const speed = stretch.tokens / stretch.ms;
  const points = stretch.tokens * (costs.price?.usual ?? 0);
  if (stretch.ms < (points < STRETCH.points ? STRETCH.ms : STRETCH.leastMs)) {
    const first = samples.speeds.length === 0 && stretch.ms >= MINUTE;
    return first ? { ...costs, stretch, speed, stepTime: stretch.stepTime } : { ...costs, stretch };
  }
  const speeds = keep(samples.speeds, speed);
  const stepTimes = keep(samples.stepTimes, stretch.stepTime);
  return {
    ...costs,
    // The slower stretches are those in which lanes stood idle.
    speed: quantile(speeds, 0.75),
    stepTime: quantile(stepTimes, 0.5),
    samples: { ...samples, speeds, stepTimes },
    stretch: NO_COSTS.stretch,
  };
}

/** `unshown` is how many of our points the readings had yet to show, some way into a burn. */
export function addLag(costs: Costs, unshown: number): Costs {
  if (!costs.price || !costs.speed) return costs;
  const lags = keep(costs.samples.lags, unshown / (costs.price.usual * costs.speed));
  const lag = Math.min(LONGEST_LAG, quantile(lags, 0.6));
  return { ...costs, lag: lag < LEAST_LAG ? 0 : lag * LAG_MARGIN, samples: { ...costs.samples, lags } };
}

function keep(samples: number[], sample: number): number[] {
  return [...samples.slice(1 - SAMPLES_KEPT), sample];
}

function quantile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.round(share * (samples.length - 1))] ?? 0;
}
