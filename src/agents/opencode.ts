import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as z from "zod";
import { type Adapter, ASSUMED_CONTEXT, countTokens, type Observation, parseJson, type Setup } from "./adapter.ts";
import { answerIn } from "./answer.ts";
import { hostOf, otherEndpoint, setupError } from "./credentials.ts";
import { findCli } from "./program.ts";
import { promptWithSchema } from "./prompt.ts";
import { mayPass, modelFailure } from "./refusals.ts";
import { toolCall } from "./tools.ts";

const OFF = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "PROJECT_CONFIG", "CLAUDE_CODE"]
  .concat("EXTERNAL_SKILLS")
  .map((name) => [`OPENCODE_DISABLE_${name}`, "1"]);
const REPO_CONFIG = [".opencode", "opencode.json", "opencode.jsonc"];

/** OpenCode waits out a refusal in silence, for hours if told to. This plugin prints it. */
const PLUGIN = `export const Nightshift = async () => ({
  async config(config) {
    config.provider.nightshift.options.fetch = async (...request) => {
      const response = await fetch(...request);
      const failure = response.ok || { type: "http_error", status: response.status, body: await response.clone().text() };
      if (!response.ok) process.stdout.write(JSON.stringify(failure) + "\\n");
      return response;
    };
  },
});
`;

export function opencode(setup: Setup): Adapter {
  const program = findCli(setup, "opencode", "opencode-ai");
  const endpoint = otherEndpoint(setup);
  const { model: usualModel } = setup.provider;
  if (!endpoint || !usualModel) {
    throw setupError("agent-model", "OpenCode has no model to use", "Set the provider's model_url and model.");
  }

  return {
    launch(run) {
      const model = run.model ?? usualModel;
      const folder = join(run.scratch, "opencode");
      const [keyFile, plugin, empty] = [join(folder, "key"), join(folder, "plugin.js"), join(folder, "empty")];
      mkdirSync(empty, { recursive: true });
      writeFileSync(keyFile, endpoint.key, { mode: 0o600 });
      writeFileSync(plugin, PLUGIN);
      const options = { baseURL: `${endpoint.url}/v1`, apiKey: `{file:${keyFile}}` };
      const models = { [model]: { options: run.effort ? { effort: run.effort.replace("minimal", "low") } : {} } };
      const config = {
        share: "disabled",
        snapshot: false,
        formatter: false,
        lsp: false,
        plugin: [pathToFileURL(plugin).href],
        enabled_providers: ["nightshift"],
        provider: { nightshift: { npm: "@ai-sdk/anthropic", options, models } },
        permission: permissions(run.access),
      };
      // No flag keeps it from running the plugins of the folder that it starts in.
      const startOutside = REPO_CONFIG.some((name) => existsSync(join(run.checkout, name)));
      const directions = `The repository is at ${run.checkout}. Use absolute paths, and run commands there.\n\n`;
      return {
        argv: [program, "run", "--format=json", "--title=nightshift", `--model=nightshift/${model}`],
        cwd: startOutside ? empty : run.checkout,
        env: {
          ...Object.fromEntries(OFF),
          OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
          // The private home is shared with the repo's commands, which could leave settings there.
          OPENCODE_TEST_HOME: folder,
          XDG_CONFIG_HOME: join(folder, "config"),
          XDG_DATA_HOME: join(folder, "data"),
          XDG_STATE_HOME: join(folder, "state"),
          npm_config_offline: "true",
        },
        stdin: (startOutside ? directions : "") + promptWithSchema(run),
        hosts: [hostOf(endpoint.url)],
        read: reader(),
      };
    },
  };
}

/** Nothing may be left at "ask", which ends the run. */
function permissions(access: "read" | "write"): Record<string, string> {
  const allowed = ["read", "grep", "glob", "bash", "external_directory", "doom_loop"];
  if (access === "write") allowed.push("edit");
  return { "*": "deny", ...Object.fromEntries(allowed.map((name) => [name, "allow"])) };
}

const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number().default(0),
  cache: z.object({ read: z.number(), write: z.number() }),
});
const toolSchema = z.object({
  tool: z.string(),
  state: z.object({ input: z.unknown().optional(), error: z.string().optional() }),
});
const failureSchema = z.object({ message: z.string(), statusCode: z.number(), responseBody: z.string() }).partial();
const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
  z.object({ type: z.literal("tool_use"), part: toolSchema }),
  z.object({ type: z.literal("step_finish"), part: z.object({ reason: z.string(), tokens: tokensSchema }) }),
  z.object({ type: z.literal("error"), error: z.object({ name: z.string(), data: failureSchema.default({}) }) }),
  z.object({ type: z.literal("http_error"), status: z.number(), body: z.string() }),
]);

function reader(): (line: string) => Observation[] {
  let text = "";
  let tokens = 0;
  return (line) => {
    const event = parseJson(eventSchema, line);
    switch (event?.type) {
      case "step_start":
        text = "";
        return [{ kind: "turn" }];
      case "text":
        text += `${event.part.text}\n`;
        return [{ kind: "message", text: event.part.text }];
      case "tool_use": {
        const { tool, state } = event.part;
        const denied = /permission|prevents you|unavailable tool/.test(state.error ?? "");
        return [denied ? { kind: "denied", detail: tool } : toolCall(tool, state.input)];
      }
      case "step_finish": {
        const { input, output, reasoning, cache } = event.part.tokens;
        tokens += countTokens({ fresh: input + cache.write, cached: cache.read, output: output + reasoning });
        const contextShare = (input + cache.write + cache.read + output) / ASSUMED_CONTEXT;
        const usage: Observation = { kind: "usage", tokens, contextShare };
        return event.part.reason === "stop" ? [usage, { kind: "end", end: answerIn(text) }] : [usage];
      }
      case "error": {
        const { message, statusCode, responseBody } = event.error.data;
        return [{ kind: "end", end: modelFailure(responseBody ?? message ?? event.error.name, statusCode) }];
      }
      case "http_error": {
        const end = modelFailure(event.body, event.status);
        return mayPass(end) ? [] : [{ kind: "end", end }];
      }
      default:
        return [];
    }
  };
}
