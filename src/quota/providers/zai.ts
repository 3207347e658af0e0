import * as z from "zod";
import type { Env } from "../../config/home.ts";
import type { QuotaWindow, Reading } from "../../model/quota.ts";
import { MINUTE } from "../../model/time.ts";
import { oneLine, parseReply, QuotaFault } from "../fault.ts";
import { FIVE_HOURS, monthMinutes, tidyWindows, WEEK } from "../windows.ts";
import { getQuotaJson } from "./http.ts";
import type { Provider } from "./provider.ts";

const KEY_REMEDY = "Put the API key of your GLM Coding Plan in Nightshift's env file, and check the region in api_url.";
const MODEL_ROWS = ["CREDIT_LIMIT", "TOKENS_LIMIT"];
/** Counts web and MCP tool calls, which is not model quota. */
const TOOL_ROW = "TIME_LIMIT";

const envelopeSchema = z.object({
  success: z.boolean().nullish(),
  code: z.coerce.number().optional(),
  msg: z.string().nullish(),
});
const rowsSchema = z.object({ data: z.object({ limits: z.array(z.looseObject({ type: z.string() })) }) });
const rowSchema = z.object({
  unit: z.number(),
  number: z.number(),
  percentage: z.number().min(0),
  /** The cap, despite its name. */
  usage: z.number().nullish(),
  currentValue: z.number().min(0).nullish(),
  nextResetTime: z.number().min(0).nullish(),
});

export function zaiProvider(apiUrl: string, variable: string, env: Env): Provider {
  const url = `${apiUrl}/api/monitor/usage/quota/limit`;
  const key = { variable, prefix: "", remedy: KEY_REMEDY };
  return {
    pace: { idle: MINUTE, busy: 0, outlivesProcess: false },
    read: async (now) => parseZai(await getQuotaJson({ vendor: "Z.ai", url, key, env }), now),
  };
}

export function parseZai(body: unknown, now: number): Reading {
  const { success, code = 200, msg } = parseReply(envelopeSchema, body, "Z.ai");
  if (!(success ?? code === 200)) throw failure(code, msg ?? "");

  const rows = parseReply(rowsSchema, body, "Z.ai").data.limits.filter((row) => row.type !== TOOL_ROW);
  // A renamed row may be the very window that is spent, so it cannot be passed over.
  const unknown = rows.find((row) => !MODEL_ROWS.includes(row.type));
  if (unknown) throw new QuotaFault("no-data", `Z.ai sent a limit of an unknown type (${oneLine(unknown.type)})`);
  if (rows.length === 0) throw new QuotaFault("no-data", "Z.ai listed no model quota");
  const windows = rows.map((row) => toWindow(parseReply(rowSchema, row, "Z.ai"), now));
  return { at: now, windows: tidyWindows(windows, now), paidOverage: null };
}

/** Failures arrive with HTTP 200. */
function failure(code: number, message: string): QuotaFault {
  if (code === 401 || (code >= 1000 && code <= 1004)) {
    return new QuotaFault("auth", `Z.ai refused the key (code ${code})`, { remedy: KEY_REMEDY });
  }
  if (/coding plan/i.test(message)) {
    return new QuotaFault("no-plan", "The Z.ai key has no Coding Plan", { remedy: KEY_REMEDY });
  }
  if ([429, 1302, 1303].includes(code)) {
    return new QuotaFault("throttled", `Z.ai is limiting quota reads (code ${code})`, { waitMs: 0 });
  }
  return new QuotaFault("no-data", `Z.ai reported a failure (code ${code}: ${oneLine(message)})`);
}

function toWindow(row: z.infer<typeof rowSchema>, now: number): QuotaWindow {
  // `percentage` is rounded down, so the counters are finer where a row has them.
  const counted = row.usage && row.currentValue ? (row.currentValue * 100) / row.usage : 0;
  const resetsAt = row.nextResetTime || null;
  const lengths: Record<string, number> = {
    "3:5": FIVE_HOURS,
    "6:1": WEEK,
    "6:7": WEEK,
    "5:1": monthMinutes(resetsAt ?? now),
  };
  const minutes = lengths[`${row.unit}:${row.number}`] || null;
  return { minutes, usedPercent: Math.max(row.percentage, counted), resetsAt };
}
