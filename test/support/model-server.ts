import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Reply, streamMessages, streamResponses } from "./model-wire.ts";

export { TOKENS_PER_REPLY } from "./model-wire.ts";

/** What the model does with one request. The first six work with every CLI. */
export interface ModelStep {
  /** Creates a file, by absolute path, with the CLI's own edit tool. */
  write?: { path: string; content: string };
  /** Runs a command with the CLI's own shell tool. */
  shell?: string;
  /** The final JSON: by the StructuredOutput tool where that is offered, else as text. */
  answer?: unknown;
  /** The final text, or what is said before a tool call. */
  text?: string;
  /** An HTTP error. `body` replaces the whole of its body. */
  status?: number;
  /** Accepts the request and never answers. */
  hang?: boolean;
  /** Calls any tool by name. */
  tool?: string;
  input?: unknown;
  error?: Record<string, unknown>;
  body?: unknown;
  headers?: Record<string, string>;
  /** Replaces the count of uncached input tokens. */
  inputTokens?: number;
}

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into whatever the CLI sent
  body: any;
  tools: string[];
}

/** A list has one step per request, and its last step repeats. */
export type ModelScript = ModelStep[] | ((request: ModelRequest, index: number) => ModelStep | Promise<ModelStep>);

/** A scripted model on loopback, for the real agent CLIs. It speaks Anthropic Messages and OpenAI Responses. */
export async function startModelServer(script: ModelScript) {
  /** The requests that used up a step. */
  const requests: ModelRequest[] = [];
  let replies = 0;
  let failure: unknown;

  async function stepFor(request: ModelRequest): Promise<ModelStep> {
    // A request that offers no tools is housekeeping, such as a session title.
    if (request.tools.length === 0) return { text: "Untitled" };
    const index = requests.push(request) - 1;
    return typeof script === "function" ? script(request, index) : (script[index] ?? script.at(-1) ?? {});
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse) {
    if (failure) throw failure;
    // Codex tries a WebSocket first; 426 makes it fall back to HTTP at once.
    if (incoming.headers.upgrade) return sendError(response, { status: 426 });
    const path = incoming.url?.split("?")[0] ?? "";
    const stream = { messages: streamMessages, responses: streamResponses }[path.split("/").at(-1) ?? ""];
    if (incoming.method !== "POST" || !stream) return sendError(response, { status: 404 });

    const body: ModelRequest["body"] = await json(incoming);
    const tools = toolNames(body);
    const step = await stepFor({ path, headers: incoming.headers, body, tools });
    if (step.hang) return;
    if (step.status) return sendError(response, step);

    const reply = { id: ++replies, model: body.model, inputTokens: step.inputTokens, ...toReply(step, tools) };
    response.writeHead(200, { "content-type": "text/event-stream", ...step.headers });
    stream(reply, (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`));
    response.end();
  }

  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error) => {
      // A mistake in the script fails every later request too, so that a retry cannot hide it.
      if (incoming.complete) failure ??= error;
      sendError(response, { status: 400, error: { message: String(error) } });
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

interface Tool {
  name?: string;
  type?: string;
  tools?: Tool[];
}

/** With its newer models, Codex lists tools inside `input`, grouped in namespaces. */
function toolNames(body: { tools?: Tool[]; input?: Tool[] }) {
  const inline = Array.isArray(body.input) ? body.input.filter((item) => item.type === "additional_tools") : [];
  return [...(body.tools ?? []), ...inline.flatMap((item) => item.tools ?? [])]
    .flatMap((tool) => tool.tools ?? [tool])
    .map((tool) => tool.name ?? tool.type ?? "");
}

function toReply(step: ModelStep, tools: string[]): Pick<Reply, "text" | "call"> {
  const call = (name: string, input: unknown) => ({ text: step.text, call: { name, input } });
  const firstOffered = (choices: Record<string, unknown>) => {
    const name = Object.keys(choices).find((tool) => tools.includes(tool));
    if (!name) throw new Error(`the script needs one of [${Object.keys(choices)}], but got [${tools}]`);
    return call(name, choices[name]);
  };

  if (step.tool) return call(step.tool, step.input);
  if (step.shell) {
    return firstOffered({
      Bash: { command: step.shell }, // Claude Code
      bash: { command: step.shell, description: "scripted" }, // OpenCode, Copilot
      exec: `text(await tools.exec_command(${JSON.stringify({ cmd: step.shell })}))`, // Codex, newer models
      exec_command: { cmd: step.shell }, // Codex, other models
    });
  }
  if (step.write) {
    const { path, content } = step.write;
    const added = content.replace(/\n$/, "").replace(/^/gm, "+");
    const patch = `*** Begin Patch\n*** Add File: ${path}\n${added}\n*** End Patch`;
    return firstOffered({
      Write: { file_path: path, content },
      write: { filePath: path, content },
      create: { path, file_text: content },
      exec: `text(await tools.apply_patch(${JSON.stringify(patch)}))`,
      exec_command: { cmd: `apply_patch <<'PATCH'\n${patch}\nPATCH` },
    });
  }
  if (step.answer === undefined) return { text: step.text };
  return tools.includes("StructuredOutput")
    ? call("StructuredOutput", step.answer)
    : { text: JSON.stringify(step.answer) };
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
};

/** One body shape serves both APIs. */
function sendError(response: ServerResponse, { status = 500, error, body, headers }: ModelStep) {
  const defaults = { type: ERROR_TYPES[status] ?? "api_error", message: `scripted ${status}` };
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(body ?? { type: "error", error: { ...defaults, ...error } }));
}
