// Simple rules to measure a planner against. They are models of rules, not other people's programs.
import { HOUR, MINUTE } from "../../src/model/time.ts";
import type { Policy, Sight } from "./world.ts";

function inLastMinutes({ now, windows: [window] }: Sight): boolean {
  if (!window || window.resetsAt === null || window.usedPercent >= 99) return false;
  const minutesLeft = (window.resetsAt - now) / MINUTE;
  return minutesLeft > 5 && minutesLeft <= 50;
}

/** From 50 to 5 minutes before the shortest window's reset, until 99% is used. One agent, never idle. */
export function burnWindow(): Policy {
  return { decide: (sight) => (inLastMinutes(sight) ? 1 : 0) };
}

/** The same, held to three medium tasks a tick: about five minutes of one agent. */
export function threeTasksATick(): Policy {
  return { decide: (sight) => (sight.now % (15 * MINUTE) === 0 && inLastMinutes(sight) ? 1 : 0) };
}

/** The best rule without learning that we know: use every lane once the week is too short for what is left of it. */
export function lateDump(): Policy {
  return {
    decide(sight) {
      const long = sight.windows.find((window) => window.minutes > 300);
      if (!long?.resetsAt) return inLastMinutes(sight) ? sight.maxLanes : 0;
      if (sight.windows.some((window) => window.usedPercent >= 99)) return 0;
      return (long.resetsAt - sight.now) / HOUR <= 0.5 * (100 - long.usedPercent) ? sight.maxLanes : 0;
    },
  };
}
