import { flag, whole } from "./values.ts";

/** Settings for how the bot asks for attention. Each can be set again for one repo. */
export const attentionSettings = {
  stale_pr_days: whole(0).default(30),
  max_candidates: whole(1, 5).default(3),
  dashboard: flag.default(false),
};
