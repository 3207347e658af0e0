import type { Refusal } from "../model/quota.ts";
import type { AgentEnd } from "./agent.ts";

/** Z.ai sends all of these with HTTP 429. */
const ZAI_CODES: readonly [RegExp, Refusal][] = [
  [/1302|1303/, "throttled"],
  [/1305|1312/, "unavailable"],
  [/1304|1308|1310|131[6-9]|132[01]/, "spent"],
  [/1113|1309|1311/, "auth"],
  [/1313/, "fair-use"],
];

/** Claude Code passes on an error's message but not its code, and Codex has only prose. The first match decides. */
const WORDINGS: readonly [RegExp, Refusal][] = [
  [/fair[- ]us(e|age)|公平使用/i, "fair-use"],
  [/not your usage limit/i, "throttled"],
  [/usage limit|hit your .{0,30}limit|limit exhausted|quota[ _]exceeded|limit will reset|使用上限/i, "spent"],
  [
    /credit balance|insufficient balance|(plan|package) has expired|plan does not .{0,20}include|余额不足|已到期/i,
    "auth",
  ],
  [
    /overloaded|high demand|connection (error|failed|refused)|(unable to|cannot) connect|stream disconnected/i,
    "unavailable",
  ],
  [/error sending request|timed out|connection (to the API was )?(lost|closed)|stopped arriving/i, "unavailable"],
  [/not logged in|(log|sign) in again|refresh token|no authentication information/i, "auth"],
];

function byStatus(status: number): Refusal | undefined {
  if (status === 401 || status === 403) return "auth";
  if (status === 402) return "spent";
  if (status === 429) return "throttled";
  return status >= 500 ? "unavailable" : undefined;
}

/** Z.ai's reset time has no zone marker, and is UTC+8 in both regions. */
function resetIn(message: string): number | undefined {
  const [, day, time] = /(?:reset at|将在)\s*(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)/.exec(message) ?? [];
  return Date.parse(`${day}T${time}+08:00`) || undefined;
}

/** How a run ends on a failed model call. */
export function modelFailure(message: string, status?: number | null): AgentEnd {
  const detail = message.trim().slice(0, 500);
  const code = /(?:"code"\s*:\s*"?|\[)(1[13]\d\d)\b/.exec(message)?.[1] ?? "";
  const refusal =
    ZAI_CODES.find(([codes]) => codes.test(code))?.[1] ??
    WORDINGS.find(([wording]) => wording.test(message))?.[1] ??
    byStatus(status ?? Number(/status:? (\d{3})\b/.exec(message)?.[1]));
  if (refusal) return { end: "refused", refusal, detail, resetsAt: resetIn(message) };
  if (/prompt is too long|context (window|length)/i.test(message)) return { end: "stopped", limit: "context", detail };
  return { end: "no-answer", detail };
}

/** Whether it is worth letting the CLI try again. */
export function mayPass(end: AgentEnd): boolean {
  return end.end !== "refused" || end.refusal === "unavailable";
}
