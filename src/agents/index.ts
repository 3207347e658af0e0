import type { AgentConfig, CliName, ProviderConfig } from "../config/provider-schema.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Adapter, AdapterFactory, Setup } from "./adapter.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { command } from "./command.ts";
import { copilot } from "./copilot.ts";
import { grantedEnv } from "./credentials.ts";
import { drive, type Grants } from "./driver.ts";
import { opencode } from "./opencode.ts";
import { shownPath } from "./program.ts";

const ADAPTERS: Readonly<Record<CliName | "command", AdapterFactory>> = {
  command,
  claude,
  codex,
  copilot,
  opencode,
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
      const { model = provider.model, effort = provider.effort } =
        Object.entries(provider.steps).find(([name]) => name === request.step)?.[1] ?? {};
      return drive(sandbox, adapter, grants, { ...request, model, effort });
    },
  };
}

function prepare(setup: Setup): { adapter: Adapter; grants: Grants } {
  const { agent, provider } = setup;
  const paths = agent.paths.map((path) => shownPath(setup, path));
  const grants = { env: grantedEnv(setup), hosts: agent.hosts, paths };
  const name = agent.command ? "command" : (agent.kind ?? ownCli(provider));
  return { adapter: ADAPTERS[name](setup), grants };
}

function ownCli({ kind }: ProviderConfig): CliName {
  return kind === "codex" || kind === "copilot" ? kind : "claude";
}
