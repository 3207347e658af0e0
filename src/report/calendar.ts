// Days are the user's own. Date's local arithmetic knows that some have 23 or 25 hours.

export interface TimeOfDay {
  hour: number;
  minute: number;
}

const MIDNIGHT: TimeOfDay = { hour: 0, minute: 0 };

const twoDigits = (value: number): string => String(value).padStart(2, "0");

/** `2027-01-04`. */
export function localDate(at: number): string {
  const date = new Date(at);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** `07:30`. */
export function localTime(at: number): string {
  const date = new Date(at);
  return `${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}

export function localDateTime(at: number): string {
  return `${localDate(at)} ${localTime(at)}`;
}

/** That time of day, `days` after the day of `at`. A time that the clocks skip comes an hour later. */
export function onDay(at: number, days: number, { hour, minute }: TimeOfDay = MIDNIGHT): number {
  const date = new Date(at);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days, hour, minute).getTime();
}
