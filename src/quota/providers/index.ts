import type { Env } from "../../config/home.ts";
import type { ProviderConfig } from "../../config/provider-schema.ts";
import { copilotProvider } from "./copilot.ts";
import type { Provider } from "./provider.ts";
import { zaiProvider } from "./zai.ts";

export function openProvider(config: Exclude<ProviderConfig, { kind: "budget" }>, env: Env): Provider {
  switch (config.kind) {
    case "zai":
      return zaiProvider(config.api_url, config.key_env, env);
    case "claude":
    case "codex":
      throw new Error(`Quota cannot be read for ${config.kind} yet.`);
    case "copilot":
      return copilotProvider(config.api_url, config.key_env, env);
  }
}
