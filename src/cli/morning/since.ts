import parseDuration from "parse-duration";
import { usageError } from "../../model/errors.ts";
import { onDay } from "../../report/calendar.ts";

export const SINCE_HELP = "a length of time (12h, 3d), a local date or time (2027-01-04 22:00), today or yesterday";

/** The moment that `--since` names. */
export function parseSince(typed: string, now: number): number {
  const since = momentOf(typed.trim().toLowerCase(), now);
  if (!(since >= 0)) throw usageError(`--since cannot read "${typed}"`, `Give ${SINCE_HELP}.`);
  if (since > now) throw usageError(`--since ${typed} is in the future`, "Give an earlier time.");
  return since;
}

function momentOf(words: string, now: number): number {
  if (words === "today" || words === "yesterday") return onDay(now, words === "today" ? 0 : -1);
  const [, date, time = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[ t](\d\d:.+))?$/.exec(words) ?? [];
  // Date would read February 31 as a day in March.
  if (date) return new Date(date).toJSON()?.startsWith(date) ? Date.parse(`${date}T${time.toUpperCase()}`) : Number.NaN;
  // The parser alone would read a bare 12 as milliseconds, and pass over words that it does not know.
  const length = words.replace(/\s+ago$/, "");
  const parts = /^(\d+(\.\d+)? ?[a-z]+ ?)+$/.test(length) ? (length.match(/[\d.]+ ?[a-z]+/g) ?? []) : [""];
  return parts.reduce((at, part) => at - (parseDuration(part) || Number.NaN), now);
}
