import type { ProviderConfig } from "../config/provider-schema.ts";
import { describeError, NightshiftError } from "../model/errors.ts";
import type { Claim, Reading } from "../model/quota.ts";
import { DAY, MINUTE } from "../model/time.ts";
import { formatTokens } from "../model/words.ts";
import type { Measurement } from "./memory.ts";
import { type Ceiling, type Habits, type Plan, type PlannerSettings, plan } from "./planner/index.ts";
import { FIVE_HOURS, WEEK } from "./windows.ts";

export interface Verdict extends Plan {
  /** Absent when quota could not be read. */
  reading?: Reading;
  /** When what is left is lost: the reset of the longest window. Null when nothing is known to expire. */
  expiresAt: number | null;
  /** Set when only the user can mend the cause of the skip. The exit code is then 1. */
  needsUser?: NightshiftError;
}

export const NO_READING: Readonly<Verdict> = {
  lanes: 0,
  tokens: 0,
  unbilledTokens: null,
  until: null,
  reason: "",
  outlook: [],
  nextBurnAt: null,
  expiresAt: null,
};

/** Turns a verdict into a skip, and keeps what it knows of the windows. */
export function skip(verdict: Verdict, cause: unknown): Verdict {
  const reason = describeError(cause).replace(/\.?$/, ".");
  const needsUser = cause instanceof NightshiftError && cause.reach === "setup" ? { needsUser: cause } : {};
  return { ...verdict, lanes: 0, tokens: 0, until: null, nextBurnAt: null, reason, ...needsUser };
}

interface Case {
  measurement: Measurement;
  /** All that we have spent by now, which the reading may not show yet. */
  botTokens: number;
  habits: Habits;
  claim: Claim;
  settings: PlannerSettings;
  now: number;
}

/** The planner's allowance, less what the reading cannot vouch for. */
export function judge({ measurement, botTokens, habits, claim, settings, now }: Case): Verdict {
  const { reading } = measurement;
  const wide = reading.windows.filter((window) => window.scope === undefined && window.minutes !== null);
  const verdict = {
    ...plan({ habits, reading, now, claim, settings }),
    reading,
    expiresAt: wide.at(-1)?.resetsAt ?? null,
  };

  const unseen = botTokens - measurement.botTokens;
  if (verdict.lanes === 0 || unseen <= 0) return verdict;
  if (unseen >= spendable(verdict)) {
    return skip(verdict, `Waiting for a reading that shows our last ${formatTokens(unseen)} tokens`);
  }
  const less = (tokens: number | null): number | null => (tokens === null ? null : tokens - unseen);
  return { ...verdict, tokens: less(verdict.tokens), unbilledTokens: less(verdict.unbilledTokens) };
}

/** The most that all running steps may spend together. */
export function spendable({ tokens, unbilledTokens }: Verdict): number {
  return Math.min(tokens ?? Infinity, unbilledTokens ?? Infinity);
}

/** Only one step at a time can hold the bot's Codex login. */
export function lanesOf(provider: ProviderConfig, maxParallel: number): number {
  const { kind, agent, model_url } = provider;
  const onCodexLogin = kind === "budget" ? agent.kind === "codex" && !model_url : kind === "codex" && !agent?.command;
  return onCodexLogin ? 1 : maxParallel;
}

export function ceilingsOf({ ceiling_percent: ceiling }: ProviderConfig, reading: Reading): Ceiling[] {
  if (typeof ceiling !== "object") return ceiling === undefined ? [] : [{ percent: ceiling }];
  return reading.windows.flatMap(({ minutes }) => {
    if (minutes === null) return [];
    const byLength: Record<number, number | undefined> = { [FIVE_HOURS]: ceiling.five_hour, [WEEK]: ceiling.weekly };
    const percent = minutes * MINUTE >= 28 * DAY ? ceiling.monthly : byLength[minutes];
    return percent === undefined ? [] : [{ minutes, percent }];
  });
}

/** Null when the steps use several models or the CLI's default, so that every per-model window binds. */
export function soleModel({ model, steps }: ProviderConfig): string | null {
  return model !== undefined && Object.values(steps).every((step) => (step.model ?? model) === model) ? model : null;
}
