import { mkdirSync, mkdtempSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { AgentEvent, AgentRequest } from "../../src/agents/agent.ts";
import { createAgent } from "../../src/agents/index.ts";
import { providerSchema } from "../../src/config/provider-schema.ts";
import { createSandbox } from "../../src/sandbox/index.ts";
import { type ModelScript, startModelServer } from "../support/model-server.ts";
import { parts } from "../support/parts.ts";
import { tempDir, writeFiles } from "../support/temp.ts";

export const KEY = "dummy-model-credential";
export const ANSWER = { summary: "done" };

const jwt = (claims: object) =>
  [{ alg: "none" }, claims, "signature"]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");

/** A made-up ChatGPT login, as `codex login` stores it. */
export function codexAuth({ refresh = KEY, account = "account-1", at = new Date().toISOString(), exp = 4e9 } = {}) {
  const token = jwt({ exp, "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: account } });
  const tokens = { id_token: token, access_token: token, refresh_token: refresh, account_id: account };
  return { auth_mode: "chatgpt", OPENAI_API_KEY: null, tokens, last_refresh: at };
}

/** Each CLI, on the provider that it is most used with. */
export const PROVIDERS = {
  claude: { kind: "zai", agent: { path: parts.claude } },
  codex: { kind: "codex", agent: { path: parts.codex, env: "CODEX_REFRESH_TOKEN_URL_OVERRIDE" } },
  opencode: { kind: "zai", agent: { kind: "opencode", path: parts.opencode } },
  copilot: { kind: "copilot", model: "claude-sonnet-4.5", agent: { path: parts.copilot } },
};

type Overrides = Partial<Omit<AgentRequest, "limits">> & { limits?: Partial<AgentRequest["limits"]> };

/** A throwaway home, state folder and checkout, with dummy credentials and the real sandbox. */
export function rig(extraEnv: Record<string, string | undefined> = {}) {
  const root = tempDir();
  const [userHome, stateDir, checkout, home] = ["user", "state", "checkout", "home"].map((name) => join(root, name));
  for (const dir of [userHome, stateDir, checkout, home]) mkdirSync(dir);
  writeFiles(stateDir, { "logins/codex/auth.json": JSON.stringify(codexAuth()) });
  const env: Record<string, string | undefined> = {
    HOME: userHome,
    PATH: [dirname(process.execPath), dirname(parts.bwrap ?? "/bin/sh"), "/usr/bin", "/bin"].join(":"),
    GLM_API_KEY: KEY,
    CLAUDE_CODE_OAUTH_TOKEN: KEY,
    COPILOT_GITHUB_TOKEN: KEY,
    ...extraEnv,
  };
  const sandbox = createSandbox({ env, stateDir, redact: (text) => text });
  const secrets = new Set<string>();
  const events: AgentEvent[] = [];

  const agent = (provider: object, forgeToken?: string) =>
    createAgent({
      provider: providerSchema.parse(provider),
      addSecret: (secret) => void secrets.add(secret),
      ...{ sandbox, env, stateDir, forgeSecrets: new Set(forgeToken ? [forgeToken] : []) },
    });

  const run = (provider: object, { limits, ...overrides }: Overrides = {}) =>
    agent(provider).run({
      step: "implement",
      prompt: "Do the task.",
      repoInstructions: "",
      answerSchema: { type: "object", properties: { summary: { type: "string" } }, required: ["summary"] },
      access: "write",
      scratch: mkdtempSync(join(root, "scratch-")),
      limits: { totalMs: 90_000, memoryBytes: 4e9, storedBytes: 1e6, tokens: 1e6, turns: 20, ...limits },
      transcriptFile: join(root, "transcript"),
      signal: new AbortController().signal,
      onEvent: (event) => events.push(event),
      ...{ checkout, home, ...overrides },
    });

  async function runScripted(provider: object, script: ModelScript, overrides?: Overrides) {
    const model = await startModelServer(script);
    onTestFinished(model.close);
    env.CODEX_REFRESH_TOKEN_URL_OVERRIDE ??= `${model.url}/token`;
    const result = await run({ ...provider, model_url: model.url }, overrides);
    return { result, requests: model.requests };
  }

  const signals = () => events.flatMap((event) => (event.kind === "quota" ? [event.signal] : []));
  return { root, userHome, stateDir, checkout, home, secrets, events, signals, agent, run, runScripted };
}
