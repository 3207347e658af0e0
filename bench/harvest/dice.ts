export interface Dice {
  uniform(): number;
  normal(): number;
  /** A log-normal factor whose mean is one. */
  aroundOne(sigma: number): number;
}

export function createDice(seed: number): Dice {
  let state = seed >>> 0;
  const uniform = (): number => {
    state = (state + 0x6d2b79f5) >>> 0;
    let t = Math.imul(state ^ (state >>> 15), state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal, aroundOne: (sigma) => Math.exp(sigma * normal() - sigma ** 2 / 2) };
}
