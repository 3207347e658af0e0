import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { saveEnv } from "../../../config/edit.ts";
import { type Env, resolvePath } from "../../../config/home.ts";
import type { ProviderConfig } from "../../../config/provider-schema.ts";
import { describeError, NightshiftError } from "../../../model/errors.ts";
import { agentFault, forgeFault } from "../../../setup/credentials.ts";
import { PLANS } from "../../../setup/offers.ts";
import { openScheduledContext } from "../../../setup/service.ts";
import { forgeTokenVariables, shellOnlyVariables, usesForge } from "../../../setup/variables.ts";
import type { Context } from "../../../shift/context.ts";
import type { Dialogue, Questions } from "./dialogue.ts";

const BAD_CREDENTIAL = ["agent-login", "would-bill", "forge-token", "forge-login"];
const FORGE_RIGHTS = {
  github: "a GitHub token with the `repo` scope, or with write access to Contents, Issues and Pull requests",
  gitea: "a Gitea token with write:repository, write:issue, read:user and read:organization",
};

/** Gets each credential that a scheduled run would lack into the env file, or into the bot's own login. */
export async function gatherCredentials(dialogue: Dialogue, shell: Env): Promise<void> {
  const { ask } = dialogue;
  const { home, config, env } = openScheduledContext(shell);
  const names = shellOnlyVariables(config, shell, env);
  const copy = `A scheduler cannot see your shell's ${names.join(", ")}. Copy to ${home.envFile}?`;
  const copied = names.length > 0 && ((await ask?.confirm(copy, true)) ?? true) ? names : [];
  saveEnv(home, Object.fromEntries(copied.map((name) => [name, shell[name] ?? ""])));
  if (!ask && copied.length > 0) dialogue.say(`Copied ${copied.join(", ")} to ${home.envFile}.`);
  if (!ask) return;

  const talk = { ...dialogue, ask };
  for (const provider of config.providers) await gatherForProvider(provider, talk, shell);
  const context = openScheduledContext(shell);
  if (usesForge(config) && isBadCredential(await forgeFault(context))) {
    dialogue.say(`To open pull requests, the bot needs ${FORGE_RIGHTS[config.forge.kind]}.`);
    await askForSecret(forgeTokenVariables(config)[0] ?? "", forgeFault, talk, context);
  }
}

type Talk = Dialogue & { ask: Questions };

async function gatherForProvider(provider: ProviderConfig, talk: Talk, shell: Env): Promise<void> {
  const context = openScheduledContext(shell);
  const { home, env } = context;
  const fault = await agentFault(provider, context);
  const isMissing = "key_env" in provider && provider.key_env !== undefined && !env[provider.key_env];
  if (provider.kind === "budget" || !(isMissing || isBadCredential(fault))) return;
  talk.say(PLANS[provider.kind].howToGet);

  const cli = provider.agent?.path ? resolvePath(provider.agent.path, home.dir) : provider.kind;
  const handOver = (args: string[], more: Env = {}): Promise<unknown> =>
    execa(cli, args, { env: { ...shell, ...more }, extendEnv: false, stdio: "inherit", reject: false });
  if (provider.kind === "codex") {
    if (!(await talk.ask.confirm("Run `codex login` for the bot now?", true))) return;
    const folder = join(home.dir, "logins", "codex");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    await handOver(["login"], { CODEX_HOME: folder });
    return;
  }
  const canMake = provider.kind === "claude" && isBadCredential(fault);
  if (canMake && (await talk.ask.confirm("Run `claude setup-token` now?", true))) await handOver(["setup-token"]);
  await askForSecret(provider.key_env, (tried) => agentFault(provider, tried), talk, context);
}

/** Saves only a value that `faultWith` does not turn down. */
async function askForSecret(
  name: string,
  faultWith: (context: Context) => Promise<unknown>,
  talk: Talk,
  context: Context,
): Promise<void> {
  for (;;) {
    const value = await talk.ask.secret(`Paste it, to be saved as ${name} (Enter alone skips)`);
    if (!value) return;
    const fault = await faultWith({ ...context, env: { ...context.env, [name]: value } });
    if (!isBadCredential(fault)) return saveEnv(context.home, { [name]: value });
    talk.warn(describeError(fault));
  }
}

function isBadCredential(fault: unknown): boolean {
  return fault instanceof NightshiftError && BAD_CREDENTIAL.includes(fault.code);
}
