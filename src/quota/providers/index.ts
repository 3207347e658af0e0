import type { Env } from "../../config/home.ts";
import type { ProviderConfig } from "../../config/provider-schema.ts";
import { claudeProvider } from "./claude.ts";
import { codexProvider } from "./codex.ts";
import { copilotProvider } from "./copilot.ts";
import type { Provider } from "./provider.ts";
import { zaiProvider } from "./zai.ts";

export function openProvider(config: Exclude<ProviderConfig, { kind: "budget" }>, env: Env): Provider {
  switch (config.kind) {
    case "zai":
      return zaiProvider(config.api_url, config.key_env, env);
    case "claude":
      return claudeProvider(config.agent?.path ?? "claude", env);
    case "codex":
      return codexProvider(config.agent?.path ?? "codex", env);
    case "copilot":
      return copilotProvider(config.api_url, config.key_env, env);
  }
}
