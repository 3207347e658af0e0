import * as z from "zod";
import type { Env } from "../../config/home.ts";
import type { QuotaWindow, Reading } from "../../model/quota.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import { oneLine, parseReply, QuotaFault } from "../fault.ts";
import { JITTER, tidyWindows, UNSTARTED_PERCENT } from "../windows.ts";
import { askOwnCli } from "./own-cli.ts";
import type { Provider } from "./provider.ts";

const ARGS = ["app-server", "--disable", "hooks", "--disable", "plugins", "--disable", "apps"];
const MESSAGES = [
  { id: 1, method: "initialize", params: { clientInfo: { name: "nightshift", version: "1" } } },
  { method: "initialized" },
  { id: 2, method: "account/rateLimits/read", params: { excludeResetCreditDetails: true } },
];
const MAIN_BUCKET = "codex";

const windowSchema = z.object({
  usedPercent: z.number().min(0),
  windowDurationMins: z.number().positive().nullish(),
  resetsAt: z.number().min(0).nullish(),
});
const bucketSchema = z.object({
  limitName: z.string().nullish(),
  primary: windowSchema.nullish(),
  secondary: windowSchema.nullish(),
  credits: z.object({ hasCredits: z.boolean(), unlimited: z.boolean() }).nullish(),
  rateLimitReachedType: z.string().nullish(),
  spendControlReached: z.boolean().nullish(),
});
const errorSchema = z.object({ error: z.object({ message: z.string() }) });
const replySchema = z.object({
  result: z.object({
    ordinaryUsageAllowed: z.boolean().nullish(),
    rateLimits: bucketSchema,
    rateLimitsByLimitId: z.record(z.string(), bucketSchema).nullish(),
  }),
});

export function codexProvider(program: string, env: Env): Provider {
  const question = {
    argv: [program, ...ARGS],
    messages: MESSAGES,
    answer: z.looseObject({ id: z.literal(2), method: z.undefined().optional() }),
    isServer: true,
    variables: ["CODEX_HOME"],
    env,
  };
  return {
    pace: { idle: 4.5 * MINUTE, busy: MINUTE, outlivesProcess: true },
    read: async (now) => parseCodex(await askOwnCli(question), now),
  };
}

export function parseCodex(message: unknown, now: number): Reading {
  const refusal = errorSchema.safeParse(message);
  if (refusal.success) throw failure(refusal.data.error.message);

  const { ordinaryUsageAllowed, rateLimits, rateLimitsByLimitId } = parseReply(replySchema, message, "Codex").result;
  const { [MAIN_BUCKET]: main = rateLimits, ...others } = rateLimitsByLimitId ?? {};
  const wide = toWindows(main, now);
  if (wide.length === 0) throw new QuotaFault("no-data", "Codex listed no window of the plan");
  const scoped = Object.entries(others).flatMap(([id, bucket]) =>
    toWindows(bucket, now).map((window) => ({ ...window, scope: bucket.limitName ?? id })),
  );
  const reached = Boolean(main.rateLimitReachedType || main.spendControlReached);
  const allowed = reached ? false : ordinaryUsageAllowed;
  return {
    at: now,
    windows: tidyWindows([...wide, ...scoped], now),
    paidOverage: main.credits ? main.credits.hasCredits || main.credits.unlimited : null,
    ...(typeof allowed === "boolean" && { blocked: !allowed }),
  };
}

function failure(message: string): QuotaFault {
  const remedy = "Run `codex login` and sign in with ChatGPT.";
  if (/chatgpt authentication required/i.test(message)) {
    return new QuotaFault("no-plan", "Your own Codex is logged in with an API key, not a plan", { remedy });
  }
  if (/authentication required|\b401 Unauthorized|sign in again/i.test(message)) {
    return new QuotaFault("auth", "Your own Codex is not logged in", { remedy });
  }
  if (/\b429 Too Many/i.test(message)) {
    return new QuotaFault("throttled", "OpenAI is limiting quota reads (HTTP 429)", { waitMs: 0 });
  }
  return new QuotaFault("no-data", `Codex could not report usage (${oneLine(message)})`);
}

function toWindows(bucket: z.infer<typeof bucketSchema>, now: number): QuotaWindow[] {
  return [bucket.primary, bucket.secondary].flatMap((row) => {
    if (!row) return [];
    const minutes = row.windowDurationMins ?? null;
    const reported = row.resetsAt ? row.resetsAt * SECOND : null;
    // An unstarted window claims to reset one full length from now, a time that never comes closer.
    const fullLength = minutes !== null && reported !== null && reported >= now + minutes * MINUTE - JITTER;
    const unstarted = fullLength && row.usedPercent <= UNSTARTED_PERCENT;
    return [{ minutes, usedPercent: row.usedPercent, resetsAt: unstarted ? null : reported }];
  });
}
