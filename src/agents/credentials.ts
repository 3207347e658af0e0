import { NightshiftError } from "../model/errors.ts";
import type { Setup } from "./adapter.ts";

const FORGE_TOKEN_NAME = /^(NIGHTSHIFT_\w*|(GH|GITHUB|GITEA|FORGEJO)_(ENTERPRISE_)?)TOKEN$/i;
const GITHUB_TOKEN = /\b(gh[opsur]_|github_pat_)\w{8}/;
/** Each of these makes a CLI leave the subscription for an account that bills. */
const BILLING_NAME =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|(OPENAI|CODEX)_API_KEY|CLAUDE_CODE_USE_\w+|COPILOT_PROVIDER_\w+)$/;
const BILLING_KEY = /^sk-(ant-(api|admin)|proj-|svcacct-|or-)/;

export function setupError(code: string, cause: string, remedy: string): NightshiftError {
  return new NightshiftError({ code, reach: "setup", cause, remedy });
}

/** The bot's credential, from the provider's `key_env` or else from `usualName`. */
export function credential(setup: Setup, usualName: string, howToGet: string): string {
  const name = keyName(setup) ?? usualName;
  const value = setup.env[name]?.trim();
  const remedy = `${howToGet} and put it in Nightshift's env file as ${name}.`;
  if (!value) throw setupError("agent-login", `${name} is not set`, remedy);
  setup.addSecret(value);
  if (isForgeToken(setup, name, value)) {
    throw setupError("forge-token", `${name} holds the forge's token, which no agent may have`, remedy);
  }
  if (BILLING_KEY.test(value)) throw setupError("would-bill", `${name} holds an API key that bills per token`, remedy);
  return value;
}

/** A model server that is not the CLI's own vendor's: Z.ai, or a budget provider's `model_url`. */
export function otherEndpoint(setup: Setup): { url: string; key: string } | undefined {
  const { provider } = setup;
  if (provider.kind === "zai") {
    const key = credential(setup, provider.key_env, "Make a Coding Plan key");
    return { url: provider.model_url ?? `${provider.api_url}/api/anthropic`, key };
  }
  if (provider.kind !== "budget" || !provider.model_url) return undefined;
  // A local server needs no key, but the CLIs will not start without one.
  const key = provider.key_env ? credential(setup, provider.key_env, "Get a key for model_url") : "none";
  return { url: provider.model_url, key };
}

/** The variables that `agent.env` names, where they are set. */
export function grantedEnv(setup: Setup): Record<string, string> {
  const granted: Record<string, string> = {};
  for (const name of setup.agent.env) {
    const value = setup.env[name];
    const remedy = `Remove ${name} from agent.env.`;
    // The token of `gh auth token` is in no variable, so its form has to give it away.
    if (isForgeToken(setup, name, value ?? "") || (name !== keyName(setup) && GITHUB_TOKEN.test(value ?? ""))) {
      throw setupError("forge-token", `agent.env would give the agent a forge token in ${name}`, remedy);
    }
    if (!setup.agent.command && BILLING_NAME.test(name)) {
      throw setupError("would-bill", `${name} in agent.env would take the place of the subscription`, remedy);
    }
    if (value === undefined) continue;
    if (/KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i.test(name) && value.length >= 8) setup.addSecret(value);
    granted[name] = value;
  }
  return granted;
}

/** The form that the sandbox's list of hosts takes. */
export function hostOf(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

function keyName({ provider }: Setup): string | undefined {
  return "key_env" in provider ? provider.key_env : undefined;
}

function isForgeToken({ env, forgeSecrets = new Set() }: Setup, name: string, value: string): boolean {
  if (FORGE_TOKEN_NAME.test(name)) return true;
  const tokens = [...forgeSecrets, ...Object.keys(env).map((key) => (FORGE_TOKEN_NAME.test(key) ? env[key] : ""))];
  return tokens.some((raw) => {
    const token = raw?.trim() ?? "";
    // A short dummy is part of many values by chance.
    return token.length >= 8 ? value.includes(token) : token !== "" && value === token;
  });
}
