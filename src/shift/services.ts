import which from "which";
import { createLocalForge } from "../forge/local.ts";
import { forgeMemory } from "../forge/memory.ts";
import { createMutex, once } from "../model/async.ts";
import { createOutbound } from "../outbound/filter.ts";
import type { Services } from "../pipeline/step.ts";
import { createSandbox } from "../sandbox/index.ts";
import { openLog } from "../store/log.ts";
import { createGit } from "../workspace/git.ts";
import { createWorkspaces } from "../workspace/workspaces.ts";
import type { Context } from "./context.ts";

const GITHUB_API = "https://api.github.com";

/** Wires the parts together. None of them costs anything until it is used. */
export function createServices(context: Context, signal: AbortSignal): Services {
  const { home, env, config, store, clock } = context;
  const { outbound, hostedForge, forgeSecrets } = context.connection ?? createConnection(context, signal);
  const tools = new Map<string, boolean>();
  return {
    ...{ home, env, config, store, clock, outbound, hostedForge, forgeSecrets },
    log: openLog(home.log, outbound.redact),
    sandbox: createSandbox({ env, stateDir: home.dir, redact: outbound.redact }),
    localForge: createLocalForge(home.reports, createGit(env)),
    workspaces: createWorkspaces({
      home,
      env,
      signal,
      authorization: async (repo) => (repo.local ? undefined : (await hostedForge()).gitAuthorization(repo)),
    }),
    hasTool(name) {
      if (!tools.has(name)) tools.set(name, which.sync(name, { path: env.PATH, nothrow: true }) !== null);
      return tools.get(name) === true;
    },
    publishing: createMutex(),
  };
}

/** The forge, and the filter that learns its token. */
export function createConnection(
  { env, secrets, config, store, clock }: Context,
  signal: AbortSignal,
): NonNullable<Context["connection"]> {
  const outbound = createOutbound(secrets);
  const forgeSecrets = new Set<string>();
  const addSecret = (secret: string): void => {
    forgeSecrets.add(secret);
    outbound.addSecret(secret);
  };
  const hostedForge = once(async () => {
    const { connectForge } = await import("../forge/index.ts");
    const { kind, api_url: apiUrl = GITHUB_API } = config.forge;
    return connectForge({ kind, apiUrl, env, addSecret, signal, clock, memory: forgeMemory(store.state) });
  });
  return { outbound, hostedForge, forgeSecrets };
}
