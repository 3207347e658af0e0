import type { Env } from "../config/home.ts";
import { watchedRepos } from "../config/load.ts";
import { isLocalName } from "../config/repo-name.ts";
import type { Config } from "../config/schema.ts";
import { gitea } from "../forge/gitea.ts";
import { github } from "../forge/github.ts";

const PROXY = /^(https?|all|no)_proxy$/i;

export function usesForge(config: Config): boolean {
  return config.owners.length > 0 || !config.repos.every(isLocalName) || watchedRepos(config).length > 0;
}

/** The first is the one to suggest. */
export function forgeTokenVariables({ forge }: Config): readonly string[] {
  return { github, gitea }[forge.kind].tokenVariables;
}

/** The variables that this config relies on, and that the user's shell has but a scheduled run would lack. */
export function shellOnlyVariables(config: Config, shell: Env, scheduled: Env): string[] {
  // Wherever the config takes a variable, it holds the variable's name as a value of its own.
  const written = JSON.stringify(config);
  const named = Object.keys(shell).filter(
    (name) => PROXY.test(name) || (/[A-Z]/.test(name) && written.includes(`"${name}"`)),
  );
  const tokens = usesForge(config) ? forgeTokenVariables(config) : [];
  const token = tokens.some((name) => scheduled[name]) ? undefined : tokens.find((name) => shell[name]);
  return [...named, ...(token ? [token] : [])].filter((name) => shell[name] && !scheduled[name]);
}
