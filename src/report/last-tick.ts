export const LAST_TICK_KEY = "last-tick";
export const LAST_GOOD_TICK_KEY = "last-good-tick";

export interface TickRecord {
  at: number;
  decision: "run" | "skip";
  reason: string;
  heldBackBy?: string;
  /** What only the user can mend, or what ended the shift. */
  failures: string[];
}
