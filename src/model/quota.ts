/** One of a provider's limits. Times are epoch milliseconds. */
export interface QuotaWindow {
  /** Null when the provider's unit is one that we do not know. Such a window can stop work but never invites it. */
  minutes: number | null;
  usedPercent: number;
  /** Null when the window has not started, or when the reported time is impossible. */
  resetsAt: number | null;
  /** The model that this window alone applies to. Absent for account-wide windows. */
  scope?: string;
}

export interface Reading {
  at: number;
  windows: QuotaWindow[];
  /** Whether work past 100% can be charged. Null when the provider does not say. */
  paidOverage: boolean | null;
  /** The provider's own word that included quota is refused, whatever the percentages show. */
  blocked?: boolean;
}

/** On what grounds work asks for quota, which decides the limits that bind it. */
export type Claim =
  /** Catalogue and upkeep from cron: only what would expire, as late as is safe. */
  | "surplus"
  /** Approved plans and audits: at any time that the owner is away, beyond their forecast need and the reserve. */
  | "approved"
  /** Labelled issues: the owner's own need, so only the reserve is kept. */
  | "requested"
  /** `run --now`: only spent or unreadable quota and the no-bill rules stop it. */
  | "now";

export interface Allowance {
  /** How many agents may run. Zero is a skip. */
  lanes: number;
  /** How many tokens may be spent before the next reading. Null until a token's cost is known. */
  tokens: number | null;
  /** When running steps must have ended. Null when no reset is in the way. */
  until: number | null;
  reason: string;
}

/** Why a provider turned a running agent away. */
export type Refusal = "auth" | "spent" | "overage" | "throttled" | "fair-use" | "unavailable";

/** What a running agent learned of the account that it draws on. */
export type QuotaSignal =
  | { kind: "refusal"; refusal: Refusal; detail: string; resetsAt?: number }
  | { kind: "windows"; windows: (Omit<QuotaWindow, "usedPercent"> & { usedPercent: number | null })[] };
