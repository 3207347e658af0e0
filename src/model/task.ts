export const CATEGORIES = ["pr", "analysis", "options", "safe", "map", "emergency", "review"] as const;

export const COST_TIERS = ["low", "medium", "high", "very_high"] as const;
export type CostTier = (typeof COST_TIERS)[number];

/** What a job of each tier is taken to cost until its task has been measured. */
export const TIER_TOKENS: Readonly<Record<CostTier, { least: number; most: number }>> = {
  low: { least: 10_000, most: 50_000 },
  medium: { least: 50_000, most: 150_000 },
  high: { least: 150_000, most: 500_000 },
  very_high: { least: 500_000, most: 1_000_000 },
};

export const STACKS = ["node", "python", "rust", "go", "maven", "make"] as const;
