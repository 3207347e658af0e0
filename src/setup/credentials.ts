import { createAgent } from "../agents/index.ts";
import type { ProviderConfig } from "../config/provider-schema.ts";
import type { Context } from "../shift/context.ts";
import { createServices } from "../shift/services.ts";

/** What keeps this provider's agent from starting. Undefined when nothing does. It calls no model. */
export function agentFault(provider: ProviderConfig, context: Context): Promise<unknown> {
  const { sandbox, outbound } = createServices(context, new AbortController().signal);
  const { env, home } = context;
  return faultOf(
    createAgent({ provider, sandbox, env, stateDir: home.dir, addSecret: outbound.addSecret }).ensureReady(),
  );
}

/** Why the forge would not say whose the token is. Undefined when it does. */
export function forgeFault(context: Context): Promise<unknown> {
  const { hostedForge } = createServices(context, new AbortController().signal);
  return faultOf(hostedForge().then((forge) => forge.viewer()));
}

function faultOf(attempt: Promise<unknown>): Promise<unknown> {
  return attempt.then(
    () => undefined,
    (error) => error,
  );
}
