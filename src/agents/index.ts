import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { AgentConfig, CliName, ProviderConfig } from "../config/provider-schema.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Adapter, AdapterFactory, Setup } from "./adapter.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude.ts";
import { command } from "./command.ts";
import { grantedEnv, setupError } from "./credentials.ts";
import { drive, type Grants } from "./driver.ts";
import { expandHome } from "./program.ts";

const ADAPTERS: Readonly<Partial<Record<CliName | "command", AdapterFactory>>> = {
  command,
  claude,
};

const DEFAULT_AGENT: AgentConfig = { env: [], hosts: [], paths: [] };

export interface AgentOptions extends Omit<Setup, "agent"> {
  sandbox: Sandbox;
}

/** The agent of one provider. The review step goes to its `reviewer`, where it has one. */
export function createAgent({ sandbox, ...options }: AgentOptions): Agent {
  const { provider } = options;
  const author = provider.agent ?? DEFAULT_AGENT;
  const reviewer = provider.reviewer ?? author;

  return {
    async ensureReady() {
      for (const agent of new Set([author, reviewer])) prepare({ ...options, agent });
    },
    async run(request) {
      const { adapter, grants } = prepare({ ...options, agent: request.step === "review" ? reviewer : author });
      const { model = provider.model, effort = provider.effort } = provider.steps[request.step] ?? {};
      return drive(sandbox, adapter, grants, { ...request, model, effort });
    },
  };
}

function prepare(setup: Setup): { adapter: Adapter; grants: Grants } {
  const { agent, provider } = setup;
  const paths = agent.paths.map((path) => resolve(setup.stateDir, expandHome(setup, path)));
  const missing = paths.find((path) => !existsSync(path));
  if (missing) throw setupError("agent-path", `${missing} does not exist`, "Correct it in agent.paths.");
  const grants = { env: grantedEnv(setup), hosts: agent.hosts, paths };
  const name = agent.command ? "command" : (agent.kind ?? ownCli(provider));
  const factory = ADAPTERS[name];
  if (!factory) throw setupError("agent-missing", `${name} is not supported`, "Use claude or a command.");
  return { adapter: factory(setup), grants };
}

function ownCli({ kind }: ProviderConfig): CliName {
  return kind === "codex" || kind === "copilot" ? kind : "claude";
}
