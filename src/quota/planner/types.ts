import type { Allowance, QuotaWindow } from "../../model/quota.ts";

/** A share of a window that the bot never goes past, whatever the claim. */
export interface Ceiling {
  /** The length of the windows that it applies to. Absent for all of them. */
  minutes?: number;
  percent: number;
}

export interface PlannerSettings {
  /** Kept in each window while the owner could still use it. */
  reservePercent: number;
  ceilings: readonly Ceiling[];
  maxLanes: number;
  /** How many tokens one tick can turn into work. Null when nothing limits it. */
  tokensPerTick: number | null;
  /** The share of ticks with quota on offer that find work. Caps and cooldowns leave the others idle. */
  uptake: number;
  /** The most that one running step may cost. */
  stepTokens: number;
  /** What a whole job usually costs, which a usual step cannot pass. Null when unknown. */
  jobTokens: number | null;
  /** The model in use, which picks the per-model windows that bind. Null when unknown: then all of them do. */
  model: string | null;
  /** The plan is known to stop at its limit. A reading that says that overage is on outranks this. */
  cannotBill: boolean;
}

export const DEFAULT_SETTINGS: Readonly<PlannerSettings> = {
  reservePercent: 20,
  ceilings: [],
  maxLanes: 1,
  tokensPerTick: null,
  uptake: 1,
  stepTokens: 1_000_000,
  jobTokens: null,
  model: null,
  cannotBill: false,
};

/** What is expected of one window by its reset, in percent of that window. Null where it cannot be told. */
export interface WindowOutlook {
  window: QuotaWindow;
  ownerNeedPercent: number | null;
  expiringPercent: number | null;
}

export interface Limits extends Allowance {
  /** What running steps may spend together with no risk of a bill, even while `tokens` is null. Null: there is none. */
  unbilledTokens: number | null;
}

export interface Plan extends Limits {
  /** One entry for each window of the reading, in its order. */
  outlook: WindowOutlook[];
  /** When surplus is next expected to be spent: now during a burn, null when none is in sight. */
  nextBurnAt: number | null;
}
