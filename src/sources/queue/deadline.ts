import parseDuration from "parse-duration";

export const DEADLINE_FORMS = "a length such as 6h, a time such as 07:00, or a date such as 2030-01-31 07:00";

/** Local time, unless it names a zone. A bare date lasts to the end of its day. */
export function readDeadline(typed: string, now: number): number | undefined {
  const [, hour, minute = "0", half] = /^(\d{1,2})(?::([0-5]\d))?\s*(am|pm)?$/i.exec(typed) ?? [];
  if (hour && (half ? Number(hour) <= 12 : Number(hour) < 24 && typed.includes(":"))) {
    const at = new Date(now);
    at.setHours(half ? (Number(hour) % 12) + (/pm/i.test(half) ? 12 : 0) : Number(hour), Number(minute), 0, 0);
    return at.getTime() > now ? at.getTime() : at.setDate(at.getDate() + 1);
  }
  const [, day, time = "23:59:59"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(typed) ?? [];
  // `Date` would take 30 February for a day in March.
  if (day) return new Date(day).toJSON()?.startsWith(day) ? Date.parse(`${day}T${time}`) || undefined : undefined;
  const isLength = /^(in |\+)?(\d{1,6}(\.\d+)? ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)s? ?)+$/i.test(typed);
  return isLength ? now + Math.round(parseDuration(typed.replace(/^in /i, "")) ?? 0) : undefined;
}
