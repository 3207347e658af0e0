export const ROUNDS = 7;

/**
 * Of the 49 pairs of one old and one new sample, how many may go against the change. This is the Mann-Whitney test:
 * 7 of the 3,432 orders pass, so noise alone does so once in about 500 tries.
 */
const MOST_LOST_PAIRS = 3;

/** A smaller gain does not pay for a review, however steady it is. */
const LEAST_GAIN = 0.02;

export interface Samples {
  before: number[];
  after: number[];
  higherIsBetter: boolean;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}

/** The medians' difference as a share of the old one, positive when the change is better. */
export function gainOf({ before, after, higherIsBetter }: Samples): number {
  const drop = (median(before) - median(after)) / (Math.abs(median(before)) || 1);
  return higherIsBetter ? -drop : drop;
}

/** Whether more rounds could no longer show a gain. */
export function isLost({ before, after, higherIsBetter }: Samples): boolean {
  const lost = before.flatMap((old) => after.filter((value) => (higherIsBetter ? value <= old : value >= old)));
  return lost.length > MOST_LOST_PAIRS;
}

export function isGain(samples: Samples): boolean {
  return samples.after.length >= ROUNDS && !isLost(samples) && gainOf(samples) >= LEAST_GAIN;
}

/** The last number in a command's output. Digits inside a name, such as `p95`, are none. */
export function lastNumber(output: string): number | undefined {
  const found = output.match(/(?<![\w.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d+)?/gi)?.at(-1);
  return found === undefined ? undefined : Number(found.replaceAll(",", ""));
}
