import { type Env, resolvePath } from "../../config/home.ts";
import type { ProviderConfig } from "../../config/provider-schema.ts";
import { claudeProvider } from "./claude.ts";
import { codexProvider } from "./codex.ts";
import { copilotProvider } from "./copilot.ts";
import type { Provider } from "./provider.ts";
import { zaiProvider } from "./zai.ts";

/** `dir` is where a relative `agent.path` starts. */
export function openProvider(config: Exclude<ProviderConfig, { kind: "budget" }>, env: Env, dir = "."): Provider {
  const named = config.agent?.path ?? config.kind;
  const program = named.includes("/") ? resolvePath(named, dir) : named;
  switch (config.kind) {
    case "zai":
      return zaiProvider(config.api_url, config.key_env, env);
    case "claude":
      return claudeProvider(program, env);
    case "codex":
      return codexProvider(program, env);
    case "copilot":
      return copilotProvider(config.api_url, config.key_env, env);
  }
}
