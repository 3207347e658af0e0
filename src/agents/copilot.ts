import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import {
  type Adapter,
  ASSUMED_CONTEXT,
  countTokens,
  type Launch,
  type Observation,
  parseJson,
  type Setup,
} from "./adapter.ts";
import type { AgentEnd } from "./agent.ts";
import { followLog } from "./agent-files.ts";
import { answerIn } from "./answer.ts";
import { credential, hostOf, otherEndpoint, setupError } from "./credentials.ts";
import { findCli } from "./program.ts";
import { promptWithSchema } from "./prompt.ts";
import { mayPass, modelFailure } from "./refusals.ts";
import { toolCall } from "./tools.ts";

const HOW_TO_GET = "Make a fine-grained token with only the Copilot Requests permission";
const HOSTS = ["", "individual.", "business.", "enterprise."]
  .map((plan) => `api.${plan}githubcopilot.com:443`)
  .concat("api.github.com:443");
const SETTINGS = { includeCoAuthoredBy: false, disableAllHooks: true, memory: false };
const READ_TOOLS = ["bash", "read_bash", "stop_bash", "view", "grep", "rg", "glob"];
const EDIT_TOOLS = ["create", "edit", "apply_patch"];

export function copilot(setup: Setup): Adapter {
  const program = findCli(setup, "copilot", "@github/copilot");
  const key = otherEndpoint(setup)?.key ?? ownToken(setup);
  const url = setup.provider.model_url;
  if (url && !setup.provider.model) {
    throw setupError("agent-model", "Copilot cannot choose a model at model_url", "Set the provider's model.");
  }
  const keyName = url ? "COPILOT_PROVIDER_BEARER_TOKEN" : "COPILOT_GITHUB_TOKEN";

  return {
    launch(run) {
      const home = join(run.scratch, "copilot");
      const traceFile = join(home, "trace.jsonl");
      mkdirSync(home, { recursive: true });
      writeFileSync(join(home, "settings.json"), JSON.stringify(SETTINGS));
      return {
        argv: [
          ...[program, "--output-format=json", "--no-ask-user", "--no-auto-update", "--no-remote-export"],
          ...["--disable-builtin-mcps", "--no-custom-instructions", "--disable-client-telemetry"],
          ...["--allow-all-tools", "--allow-all-paths", `--secret-env-vars=${keyName}`],
          `--available-tools=${[...READ_TOOLS, ...(run.access === "write" ? EDIT_TOOLS : [])]}`,
          ...(run.model ? [`--model=${run.model}`] : []),
          ...(run.effort ? [`--reasoning-effort=${run.effort}`] : []),
        ],
        env: {
          [keyName]: key,
          ...(url && { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_TYPE: "anthropic", COPILOT_PROVIDER_BASE_URL: url }),
          COPILOT_HOME: home,
          // It unpacks its own code here, so this must not be a folder that the repo's commands can write.
          COPILOT_CACHE_HOME: join(home, "cache"),
          // Stdout tells no tokens. The trace has them after every reply.
          COPILOT_OTEL_FILE_EXPORTER_PATH: traceFile,
          OTEL_BSP_SCHEDULE_DELAY: "50",
        },
        stdin: promptWithSchema(run),
        hosts: url ? [hostOf(url)] : HOSTS,
        ...reader(followLog(() => traceFile)),
      };
    },
  };
}

function ownToken(setup: Setup): string {
  const token = credential(setup, "COPILOT_GITHUB_TOKEN", HOW_TO_GET);
  if (!/^gh[opsur]_/.test(token)) return token;
  const cause = "Copilot's token is a classic or OAuth token, which can carry rights to your repos";
  throw setupError("forge-token", cause, `${HOW_TO_GET}.`);
}

function event<const Type extends string, Shape extends z.ZodRawShape>(type: Type, data: Shape) {
  return z.object({ type: z.literal(type), data: z.object(data) });
}

const statusCode = z.number().optional();
const eventSchema = z.discriminatedUnion("type", [
  event("assistant.turn_start", {}),
  event("assistant.message", { content: z.string() }),
  event("tool.execution_start", { toolName: z.string(), arguments: z.unknown().optional() }),
  event("tool.execution_complete", { error: z.object({ message: z.string() }) }),
  event("model.call_failure", { statusCode, errorMessage: z.string().default("") }),
  event("session.error", { statusCode, message: z.string() }),
  z.object({ type: z.literal("result") }),
]);
const spanSchema = z.object({
  attributes: z.object({
    "gen_ai.operation.name": z.literal("chat"),
    "gen_ai.usage.input_tokens": z.number(),
    "gen_ai.usage.output_tokens": z.number(),
    "gen_ai.usage.cache_read.input_tokens": z.number().default(0),
  }),
});

/** Polls to wait for the last reply's count, once the answer is in. */
const MOST_WAITS = 20;

function reader(traceLines: () => string[]): Pick<Launch, "read" | "poll" | "finish"> {
  let text = "";
  let tokens = 0;
  let uncounted = 0;
  let waits = 0;
  let outcome: AgentEnd | undefined;
  const finish = (): Observation[] => (outcome ? [{ kind: "end", end: outcome }] : []);

  function count(line: string): Observation[] {
    const span = parseJson(spanSchema, line)?.attributes;
    if (!span) return [];
    const input = span["gen_ai.usage.input_tokens"];
    const cached = span["gen_ai.usage.cache_read.input_tokens"];
    const output = span["gen_ai.usage.output_tokens"];
    tokens += countTokens({ fresh: input - cached, cached, output });
    uncounted--;
    return [{ kind: "usage", tokens, contextShare: (input + output) / ASSUMED_CONTEXT }];
  }

  function read(line: string): Observation[] {
    const seen = parseJson(eventSchema, line);
    switch (seen?.type) {
      case "assistant.turn_start":
        return [{ kind: "turn" }];
      case "assistant.message":
        text = seen.data.content;
        uncounted++;
        return text ? [{ kind: "message", text }] : [];
      case "tool.execution_start":
        return [toolCall(seen.data.toolName, seen.data.arguments)];
      case "tool.execution_complete": {
        const { message } = seen.data.error;
        return /permission|tool .* does not exist/i.test(message) ? [{ kind: "denied", detail: message }] : [];
      }
      case "model.call_failure": {
        const end = modelFailure(seen.data.errorMessage, seen.data.statusCode);
        return mayPass(end) ? [] : [{ kind: "end", end }];
      }
      case "session.error":
        outcome = modelFailure(seen.data.message, seen.data.statusCode);
        return [];
      case "result":
        outcome ??= answerIn(text);
        return [];
      default:
        return [];
    }
  }

  function poll(): Observation[] {
    const usage = traceLines().flatMap(count);
    return outcome && (uncounted <= 0 || ++waits > MOST_WAITS) ? [...usage, ...finish()] : usage;
  }

  return { read, poll, finish };
}
