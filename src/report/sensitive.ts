import type { JournalEntry } from "../model/job.ts";

const MARKS = ["sensitive", "names_people"];

/**
 * Whether a job's words must stay on this machine. It errs on the side of yes: a mark counts wherever a task, an
 * answer, a finding or a note carries it, so a new kind of step cannot leak by being unknown here.
 */
export function isSensitive(journal: readonly JournalEntry[]): boolean {
  return journal.some(({ event }) => hasMark(event));
}

function hasMark(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([key, inner]) => (inner === true ? MARKS.includes(key) : hasMark(inner)));
}
