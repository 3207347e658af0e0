import * as z from "zod";
import { SECOND } from "../model/time.ts";
import { ASSUMED_CONTEXT, countTokens, type Observation, parseJson } from "./adapter.ts";
import type { AgentEnd } from "./agent.ts";
import { answerIn } from "./answer.ts";
import { modelFailure } from "./refusals.ts";
import { toolCall } from "./tools.ts";

/** Models that a subscription does not include, or not on every plan. `best` is an alias of the first. */
export const CHARGES_CREDITS = /fable|^best$|\[1m\]|-fast$/i;

const amount = z.number().nullish();
const usageSchema = z.object({
  input_tokens: amount,
  cache_creation_input_tokens: amount,
  cache_read_input_tokens: amount,
  output_tokens: amount,
});
const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
});
const messageSchema = z.object({ id: z.string(), usage: usageSchema.optional(), content: z.array(blockSchema) });
const windowSchema = z.object({ utilization: amount.catch(null), resetsAt: amount.catch(null) });
// An odd field must not hide the overage flag beside it.
const rateLimitSchema = windowSchema.extend({
  status: z.string().catch(""),
  rateLimitType: z.string().catch(""),
  isUsingOverage: z.boolean().catch(false),
  unifiedWindows: z.record(z.string(), windowSchema).catch({}),
});
const resultSchema = z.object({
  type: z.literal("result"),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  structured_output: z.unknown().optional(),
  api_error_status: amount,
  errors: z.array(z.string()).catch([]),
  usage: usageSchema.optional(),
});
const systemSchema = z.object({
  type: z.literal("system"),
  subtype: z.string(),
  model: z.string().optional(),
  error_status: amount,
  tool_name: z.string().optional(),
});
const eventSchema = z.discriminatedUnion("type", [
  systemSchema,
  resultSchema,
  z.object({ type: z.literal("assistant"), message: messageSchema, error: z.unknown().optional() }),
  z.object({ type: z.literal("rate_limit_event"), rate_limit_info: rateLimitSchema }),
  z.object({
    type: z.literal("stream_event"),
    event: z.object({ message: messageSchema.optional(), usage: usageSchema.optional() }),
  }),
]);

type Usage = z.infer<typeof usageSchema>;

export function claudeReader({ onSubscription }: { onSubscription: boolean }): (line: string) => Observation[] {
  let replyId = "";
  let reply: Usage = {};
  let earlierTokens = 0;

  function usage(update: Usage): Observation {
    // Some servers count the input at a reply's start, and others at its end.
    for (const key of usageSchema.keyof().options) reply[key] = Math.max(reply[key] ?? 0, update[key] ?? 0);
    const context = Object.values(reply).reduce<number>((sum, tokens) => sum + (tokens ?? 0), 0);
    const contextShare = context / ASSUMED_CONTEXT || undefined;
    return { kind: "usage", tokens: earlierTokens + tokensOf(reply), contextShare };
  }

  /** A reply comes again with each of its blocks. */
  function begin(message: z.infer<typeof messageSchema>): Observation[] {
    if (message.id === replyId) return [];
    earlierTokens += tokensOf(reply);
    replyId = message.id;
    reply = {};
    const counted = usage(message.usage ?? {});
    return [{ kind: "turn" }, counted];
  }

  return (line) => {
    const event = parseJson(eventSchema, line);
    switch (event?.type) {
      case "system":
        return system(event, onSubscription);
      case "stream_event":
        if (event.event.message) return begin(event.event.message);
        return event.event.usage ? [usage(event.event.usage)] : [];
      case "assistant":
        return event.error ? [] : [...begin(event.message), ...event.message.content.flatMap(block)];
      case "rate_limit_event":
        return rateLimit(event.rate_limit_info);
      case "result":
        return [
          { kind: "usage", tokens: tokensOf(event.usage ?? {}) },
          { kind: "end", end: outcome(event) },
        ];
      default:
        return [];
    }
  };
}

function tokensOf(usage: Usage): number {
  const fresh = (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
  return countTokens({ fresh, cached: usage.cache_read_input_tokens ?? 0, output: usage.output_tokens ?? 0 });
}

function block({ type, text, name, input }: z.infer<typeof blockSchema>): Observation[] {
  if (type === "text" && text) return [{ kind: "message", text }];
  return type === "tool_use" && name && name !== "StructuredOutput" ? [toolCall(name, input)] : [];
}

function system(event: z.infer<typeof systemSchema>, onSubscription: boolean): Observation[] {
  if (event.subtype === "permission_denied") return [{ kind: "denied", detail: event.tool_name ?? "a tool" }];
  if (event.subtype === "api_retry" && event.error_status === 401) {
    return [{ kind: "end", end: modelFailure("The provider refused the bot's credential (HTTP 401)", 401) }];
  }
  if (event.subtype === "init" && onSubscription && CHARGES_CREDITS.test(event.model ?? "")) {
    const detail = `Claude Code chose ${event.model}, which can charge usage credits`;
    return [{ kind: "end", end: { end: "refused", refusal: "overage", detail } }];
  }
  return [];
}

function outcome(event: z.infer<typeof resultSchema>): AgentEnd {
  if (event.is_error) return modelFailure(event.result || event.errors.join("; "), event.api_error_status);
  return event.structured_output ? { end: "answered", answer: event.structured_output } : answerIn(event.result ?? "");
}

function rateLimit(info: z.infer<typeof rateLimitSchema>): Observation[] {
  const named = { [info.rateLimitType]: info, ...info.unifiedWindows };
  const windows = Object.entries(named).flatMap(([name, { utilization, resetsAt }]) => {
    const [, length, scope] = /^(five_hour|seven_day)(?:_(\w+))?$/.exec(name) ?? [];
    if (!length) return [];
    return {
      minutes: length === "five_hour" ? 300 : 10_080,
      usedPercent: utilization == null ? null : Math.min(100, Math.round(utilization * 10_000) / 100),
      resetsAt: resetsAt ? resetsAt * SECOND : null,
      ...(scope && { scope }),
    };
  });
  const seen: Observation[] = windows.length > 0 ? [{ kind: "quota", signal: { kind: "windows", windows } }] : [];
  const overage = info.isUsingOverage || info.rateLimitType === "overage";
  // A plain 429 is reported as rejected too, but names no window.
  if (!overage && (info.status !== "rejected" || !(info.rateLimitType || info.resetsAt))) return seen;

  const end: AgentEnd = {
    end: "refused",
    refusal: overage ? "overage" : "spent",
    detail: overage ? "Claude began to charge for extra usage" : "Claude's usage limit is reached",
    resetsAt: info.resetsAt ? info.resetsAt * SECOND : undefined,
  };
  return [...seen, { kind: "end", end }];
}
