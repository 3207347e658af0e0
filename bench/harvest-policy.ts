import { DEFAULT_SETTINGS, noHabits, observe, plan } from "../src/quota/planner/index.ts";
import type { Policy } from "./harvest/world.ts";

/** The planner that the tick uses, with its default settings and no history. */
export default function createPolicy(): Policy {
  let habits = noHabits();
  return {
    decide({ now, windows, botTokens, maxLanes, billable = false }) {
      const reading = { at: now, windows, paidOverage: billable };
      habits = observe(habits, reading, botTokens);
      return plan({ habits, reading, now, claim: "surplus", settings: { ...DEFAULT_SETTINGS, maxLanes } }).lanes;
    },
  };
}
