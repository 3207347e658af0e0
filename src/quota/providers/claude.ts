import * as z from "zod";
import type { Env } from "../../config/home.ts";
import type { QuotaWindow, Reading } from "../../model/quota.ts";
import { MINUTE } from "../../model/time.ts";
import { oneLine, parseReply, QuotaFault } from "../fault.ts";
import { FIVE_HOURS, sameWindow, tidyWindows, WEEK } from "../windows.ts";
import { askOwnCli } from "./own-cli.ts";
import type { Provider } from "./provider.ts";

const ARGS = [
  ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
  // No settings file is loaded, so no hook, plugin, MCP server or key helper runs.
  ...["--setting-sources", "", "--settings", '{"disableAllHooks":true}', "--strict-mcp-config"],
  "--no-session-persistence",
];
const REQUEST = {
  type: "control_request",
  request_id: "usage-1",
  request: { subtype: "get_usage", skip_behaviors: true },
};

const resetSchema = z.iso.datetime({ offset: true }).transform(Date.parse).nullish();
const windowSchema = z.object({ utilization: z.number().min(0).nullable(), resets_at: resetSchema });
const rowSchema = z.object({
  kind: z.string(),
  percent: z.number().min(0).nullable(),
  resets_at: resetSchema,
  scope: z.object({ model: z.object({ display_name: z.string().nullish() }).nullish() }).nullish(),
});
const ROW_MINUTES = new Map([
  ["session", FIVE_HOURS],
  ["weekly_all", WEEK],
  ["weekly_scoped", WEEK],
]);
const limitsSchema = z.object({
  five_hour: windowSchema.nullish(),
  seven_day: windowSchema.nullish(),
  seven_day_opus: windowSchema.nullish(),
  seven_day_sonnet: windowSchema.nullish(),
  model_scoped: z.array(windowSchema.extend({ display_name: z.string() })).nullish(),
  limits: z.array(rowSchema).nullish(),
  extra_usage: z.object({ is_enabled: z.boolean().nullish() }).nullish(),
});
const replySchema = z.object({
  response: z.discriminatedUnion("subtype", [
    z.object({ subtype: z.literal("error"), error: z.string() }),
    z.object({
      subtype: z.literal("success"),
      response: z.object({ rate_limits_available: z.boolean(), rate_limits: limitsSchema.nullish() }),
    }),
  ]),
});

export function claudeProvider(program: string, env: Env): Provider {
  const question = {
    argv: [program, ...ARGS],
    messages: [REQUEST],
    answer: z.looseObject({ type: z.literal("control_response") }),
    variables: ["CLAUDE_CONFIG_DIR"],
    env,
  };
  return {
    // Four reads an hour are known to be safe, and the CLI keeps its answer for five minutes.
    pace: { idle: 14.5 * MINUTE, busy: 5 * MINUTE, outlivesProcess: true },
    read: async (now) => parseClaude(await askOwnCli(question), now),
  };
}

export function parseClaude(message: unknown, now: number): Reading {
  const { response } = parseReply(replySchema, message, "Claude Code");
  if (response.subtype === "error") {
    const cause = `Claude Code could not report usage (${oneLine(response.error)})`;
    if (!/unsupported|unknown/i.test(response.error)) throw new QuotaFault("no-data", cause, { waitMs: 0 });
    throw new QuotaFault("no-data", cause, { remedy: "Update it with `claude update`." });
  }
  const { rate_limits_available: available, rate_limits: limits } = response.response;
  if (!available) {
    const remedy = "Run `claude auth login` with your subscription; an API key or a setup-token cannot read usage.";
    throw new QuotaFault("no-plan", "Your own Claude Code is not logged in to a plan", { remedy });
  }
  // The CLI does not say why, and the usual cause is a 429.
  if (!limits) throw new QuotaFault("no-data", "Claude Code could not fetch the plan's usage", { waitMs: 0 });

  const listed = [
    ...toWindow(limits.five_hour, FIVE_HOURS),
    ...toWindow(limits.seven_day, WEEK),
    ...toWindow(limits.seven_day_opus, WEEK, "Opus"),
    ...toWindow(limits.seven_day_sonnet, WEEK, "Sonnet"),
    ...(limits.model_scoped ?? []).flatMap((row) => toWindow(row, WEEK, row.display_name)),
    // The CLI may leave a model's window out of `model_scoped` and still pass on the server's row.
    ...(limits.limits ?? []).flatMap(({ kind, percent, resets_at, scope }) => {
      const name = scope ? (scope.model?.display_name ?? kind) : undefined;
      return toWindow({ utilization: percent, resets_at }, ROW_MINUTES.get(kind) ?? null, name);
    }),
  ];
  // Where a window is listed twice, the fuller figure counts.
  const windows = listed
    .sort((a, b) => b.usedPercent - a.usedPercent)
    .filter((window, index) => listed.findIndex((other) => sameWindow(other, window)) === index);
  if (windows.every((window) => window.scope))
    throw new QuotaFault("no-data", "Claude Code listed no window of the plan");
  return { at: now, windows: tidyWindows(windows, now), paidOverage: limits.extra_usage?.is_enabled ?? null };
}

function toWindow(
  row: z.infer<typeof windowSchema> | null | undefined,
  minutes: number | null,
  scope?: string,
): QuotaWindow[] {
  if (!row) return [];
  const resetsAt = row.resets_at ?? null;
  if (row.utilization !== null) return [{ minutes, usedPercent: row.utilization, resetsAt, ...(scope && { scope }) }];
  if (scope && resetsAt === null) return [];
  throw new QuotaFault("no-data", "Claude Code listed a window without its use");
}
