export interface Reply {
  id: number;
  model: string;
  text?: string;
  call?: { name: string; input: unknown };
  inputTokens?: number;
}

type Send = (type: string, data: object) => void;

const USAGE = { input: 100, cacheRead: 1000, cacheWrite: 200, output: 50 };

/** What Nightshift counts for each scripted reply. Cache reads count a tenth. */
export const TOKENS_PER_REPLY = 450;

/** Anthropic Messages. */
export function streamMessages({ id, model, text, call, inputTokens = USAGE.input }: Reply, send: Send) {
  const usage = {
    input_tokens: inputTokens,
    cache_read_input_tokens: USAGE.cacheRead,
    cache_creation_input_tokens: USAGE.cacheWrite,
    output_tokens: 1, // As in the real API, the true count only comes in message_delta.
  };
  let index = 0;
  const block = (content_block: object, delta: object) => {
    send("content_block_start", { index, content_block });
    send("content_block_delta", { index, delta });
    send("content_block_stop", { index: index++ });
  };

  send("message_start", {
    message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], stop_reason: null, usage },
  });
  if (text) block({ type: "text", text: "" }, { type: "text_delta", text });
  if (call) {
    block(
      { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
    );
  }
  const stop_reason = call ? "tool_use" : "end_turn";
  send("message_delta", { delta: { stop_reason }, usage: { output_tokens: USAGE.output } });
  send("message_stop", {});
}

/** OpenAI Responses. */
export function streamResponses({ id, text, call, inputTokens = USAGE.input }: Reply, send: Send) {
  const items: object[] = [];
  if (text) {
    items.push({ type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] });
  }
  if (call) {
    const common = { call_id: `call_${id}`, name: call.name };
    items.push(
      typeof call.input === "string"
        ? { type: "custom_tool_call", ...common, input: call.input }
        : { type: "function_call", ...common, arguments: JSON.stringify(call.input) },
    );
  }
  const input = inputTokens + USAGE.cacheWrite + USAGE.cacheRead; // This API's count includes cached tokens.
  const usage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: USAGE.cacheRead },
    output_tokens: USAGE.output,
    output_tokens_details: { reasoning_tokens: 10 },
    total_tokens: input + USAGE.output,
  };

  send("response.created", { response: { id: `resp_${id}` } });
  for (const [output_index, item] of items.entries()) send("response.output_item.done", { output_index, item });
  send("response.completed", { response: { id: `resp_${id}`, status: "completed", usage } });
}
