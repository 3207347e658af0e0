export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Epoch milliseconds. Handed in, so that simulated weeks can drive the real code. */
export type Clock = () => number;

/** A length of time as people say it: `40 s`, `12 min`, `3 h 5 min`, `2 d 4 h`. */
export function formatDuration(ms: number): string {
  if (ms < MINUTE) return `${Math.max(0, Math.round(ms / SECOND))} s`;
  const minutes = Math.round(ms / MINUTE);
  if (minutes < 60) return `${minutes} min`;
  const pair = (large: string, small: number, unit: string): string => (small ? `${large} ${small} ${unit}` : large);
  if (minutes < 24 * 60) return pair(`${Math.floor(minutes / 60)} h`, minutes % 60, "min");
  const hours = Math.round(ms / HOUR);
  return pair(`${Math.floor(hours / 24)} d`, hours % 24, "h");
}
