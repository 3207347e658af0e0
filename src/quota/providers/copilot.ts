import * as z from "zod";
import type { Env } from "../../config/home.ts";
import type { Reading } from "../../model/quota.ts";
import { MINUTE } from "../../model/time.ts";
import { parseReply, QuotaFault } from "../fault.ts";
import { monthMinutes, tidyWindows } from "../windows.ts";
import { getQuotaJson } from "./http.ts";
import type { Provider } from "./provider.ts";

const TOKEN_REMEDY = "Put a token with the Copilot Requests permission and no repo rights in Nightshift's env file.";

const replySchema = z.object({
  quota_reset_date_utc: z.iso.datetime({ offset: true }).nullish(),
  quota_reset_date: z.iso.date().nullish(),
  quota_snapshots: z.object({
    premium_interactions: z.object({
      entitlement: z.number(),
      percent_remaining: z.number().max(100),
      unlimited: z.boolean().nullish(),
      overage_permitted: z.boolean().nullish(),
    }),
  }),
});

/** Reads with the token that the agent runs on, so that both are one account. */
export function copilotProvider(apiUrl: string, variable: string, env: Env): Provider {
  const url = `${apiUrl}/copilot_internal/user`;
  const key = { variable, prefix: "token ", remedy: TOKEN_REMEDY };
  return {
    pace: { idle: 14.5 * MINUTE, busy: MINUTE, outlivesProcess: true },
    read: async (now) => parseCopilot(await getQuotaJson({ vendor: "GitHub", url, key, env }), now),
  };
}

export function parseCopilot(body: unknown, now: number): Reading {
  const reply = parseReply(replySchema, body, "GitHub");
  const bucket = reply.quota_snapshots.premium_interactions;
  if (bucket.unlimited || bucket.entitlement <= 0) {
    throw new QuotaFault("no-data", "This Copilot seat has no monthly allowance of its own to measure");
  }
  const reset = reply.quota_reset_date_utc ?? reply.quota_reset_date;
  if (!reset) throw new QuotaFault("no-data", "GitHub did not say when the Copilot allowance resets");
  const resetsAt = Date.parse(reset);
  const window = { minutes: monthMinutes(resetsAt), usedPercent: 100 - bucket.percent_remaining, resetsAt };
  return { at: now, windows: tidyWindows([window], now), paidOverage: bucket.overage_permitted ?? null };
}
