import * as z from "zod";
import { SECOND } from "../model/time.ts";
import { countTokens, type Observation, parseJson } from "./adapter.ts";
import type { AgentEnd } from "./agent.ts";
import { answerIn } from "./answer.ts";
import { mayPass, modelFailure } from "./refusals.ts";

const usageSchema = z.object({ input_tokens: z.number(), cached_input_tokens: z.number(), output_tokens: z.number() });
const itemSchema = z.object({
  type: z.string(),
  text: z.string().default(""),
  command: z.string().default(""),
  changes: z.array(z.object({ path: z.string() })).default([]),
  status: z.string().optional(),
});
const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal(["item.started", "item.completed"]), item: itemSchema }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("turn.completed"), usage: usageSchema.optional().catch(undefined) }),
]);

const windowSchema = z
  .object({ used_percent: z.number(), window_minutes: z.number().nullish(), resets_at: z.number().nullish() })
  .nullish();
const limitsSchema = z.object({
  limit_id: z.string().nullish(),
  primary: windowSchema,
  secondary: windowSchema,
  credits: z.object({ has_credits: z.boolean() }).nullish(),
});
const countsSchema = z.object({
  total_token_usage: usageSchema,
  last_token_usage: usageSchema,
  model_context_window: z.number().nullish(),
});
const sessionSchema = z.object({
  payload: z.object({
    type: z.literal("token_count"),
    info: countsSchema.nullish().catch(null),
    rate_limits: limitsSchema.nullish().catch(null),
  }),
});

export function codexReader(): (line: string) => Observation[] {
  let lastText = "";
  return (line) => {
    const event = parseJson(eventSchema, line);
    switch (event?.type) {
      case "item.started":
        return event.item.type === "command_execution" ? [{ kind: "shell", command: event.item.command }] : [];
      case "item.completed":
        if (event.item.type !== "agent_message") return edits(event.item);
        lastText = event.item.text;
        return [{ kind: "message", text: lastText }];
      case "error": {
        const end = modelFailure(event.message);
        return mayPass(end) ? [] : [{ kind: "end", end }];
      }
      case "turn.failed":
        return [{ kind: "end", end: modelFailure(event.error.message) }];
      case "turn.completed": {
        const usage: Observation[] = event.usage ? [{ kind: "usage", tokens: tokensOf(event.usage) }] : [];
        return [...usage, { kind: "end", end: answerIn(lastText) }];
      }
      default:
        return [];
    }
  };
}

/** Stdout tells tokens only at the end and limits never. The session's log has both after every reply. */
export function sessionReader(): (line: string) => Observation[] {
  let counted = 0;
  return (line) => {
    const { info, rate_limits } = parseJson(sessionSchema, line)?.payload ?? {};
    const seen = rate_limits ? limits(rate_limits) : [];
    // The last counts come again with each change of the limits.
    if (!info || tokensOf(info.total_token_usage) === counted) return seen;
    counted = tokensOf(info.total_token_usage);
    const context = info.last_token_usage.input_tokens + info.last_token_usage.output_tokens;
    const contextShare = info.model_context_window ? context / info.model_context_window : undefined;
    return [...seen, { kind: "turn" }, { kind: "usage", tokens: counted, contextShare }];
  };
}

function edits({ type, status, changes }: z.infer<typeof itemSchema>): Observation[] {
  if (type !== "file_change") return [];
  if (status === "failed") return [{ kind: "denied", detail: changes.map(({ path }) => path).join(", ") }];
  return changes.map(({ path }) => ({ kind: "edit", path }));
}

function tokensOf({ input_tokens, cached_input_tokens, output_tokens }: z.infer<typeof usageSchema>): number {
  return countTokens({ fresh: input_tokens - cached_input_tokens, cached: cached_input_tokens, output: output_tokens });
}

function limits({ limit_id, primary, secondary, credits }: z.infer<typeof limitsSchema>): Observation[] {
  const windows = [primary ?? [], secondary ?? []].flat().map((window) => ({
    minutes: window.window_minutes ?? null,
    usedPercent: Math.min(100, window.used_percent),
    resetsAt: window.resets_at ? window.resets_at * SECOND : null,
    ...(limit_id && limit_id !== "codex" && { scope: limit_id }),
  }));
  if (windows.length === 0) return [];
  const seen: Observation = { kind: "quota", signal: { kind: "windows", windows } };
  const full = windows.filter((window) => window.usedPercent >= 100);
  if (full.length === 0) return [seen];

  // Past its limit Codex spends credits without a word.
  const overage = credits?.has_credits !== false;
  const end: AgentEnd = {
    end: "refused",
    refusal: overage ? "overage" : "spent",
    detail: `Codex's usage limit is reached${overage ? ", and more work could spend credits" : ""}`,
    resetsAt: Math.max(...full.map((window) => window.resetsAt ?? 0)) || undefined,
  };
  return [seen, { kind: "end", end }];
}
