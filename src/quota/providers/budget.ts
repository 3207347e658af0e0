import type { Allowance, Reading } from "../../model/quota.ts";
import { DAY, MINUTE } from "../../model/time.ts";
import { formatTokens } from "../../model/words.ts";

interface Budget {
  tokensPerDay: number;
  /** Our own count over the last 24 hours. */
  spent: number;
  ceilingPercent: number;
  maxLanes: number;
  /** The most that one step may cost, where known. */
  stepTokens: number | undefined;
}

/** Nothing expires and no owner shares it, so there is no timing and no reserve. */
export function judgeBudget(budget: Budget, now: number): Allowance & { reading: Reading } {
  const { tokensPerDay, spent, ceilingPercent, maxLanes, stepTokens } = budget;
  const window = { minutes: DAY / MINUTE, usedPercent: Math.min(100, (spent * 100) / tokensPerDay), resetsAt: null };
  const reading = { at: now, windows: [window], paidOverage: null };
  const cap = Math.floor((tokensPerDay * ceilingPercent) / 100);
  const tokens = Math.max(0, cap - spent);
  if (tokens === 0) {
    const reason = `The budget is spent: ${formatTokens(spent)} of ${formatTokens(cap)} tokens in the last 24 hours.`;
    return { lanes: 0, tokens, until: null, reason, reading };
  }
  const lanes = stepTokens ? Math.min(maxLanes, Math.ceil(tokens / stepTokens)) : maxLanes;
  const reason = `${formatTokens(tokens)} of the day's ${formatTokens(cap)} tokens are left.`;
  return { lanes, tokens, until: null, reason, reading };
}
