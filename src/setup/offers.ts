import { join } from "node:path";
import { editConfig } from "../config/edit.ts";
import { type Env, type Home, packageDir } from "../config/home.ts";
import { loadConfig } from "../config/load.ts";
import { sameRepo } from "../config/repo-name.ts";
import type { Config } from "../config/schema.ts";
import { findProgram } from "../sandbox/paths.ts";

/** The subscriptions that `init` can set up. The first of `clis` is the provider's default agent. */
export const PLANS = {
  claude: {
    label: "Claude Pro or Max",
    clis: ["claude"],
    howToGet:
      "`claude setup-token` makes a token for the bot.\nUse the account that your own `claude` is logged in to.",
  },
  codex: {
    label: "ChatGPT plan, through Codex",
    clis: ["codex"],
    howToGet: "The bot needs a Codex login of its own, on the account that your own `codex` uses.",
  },
  zai: {
    label: "Z.ai GLM Coding Plan",
    clis: ["claude", "opencode"],
    howToGet: "Make a key for your Coding Plan in Z.ai's console. A Standard key is billed per token.",
  },
  copilot: {
    label: "GitHub Copilot",
    clis: ["copilot"],
    howToGet: "Make a fine-grained GitHub token whose only permission is Copilot Requests.",
  },
} as const;

export type PlanKind = keyof typeof PLANS;

/** What is to be added to the config. */
export interface Choices {
  providers?: PlanKind[];
  repos?: string[];
  owners?: string[];
  forge?: Config["forge"];
}

export function findAgentCli(kind: PlanKind, env: Env): string | undefined {
  return PLANS[kind].clis.find((cli) => findProgram(cli, env.PATH));
}

/** Adds what the config lacks, and takes nothing out. */
export function applyChoices(home: Home, env: Env, { providers, repos, owners, forge }: Choices): Config {
  const known = loadConfig(home);
  const header = `# Nightshift's config. Every key is optional, and secrets go in the file "env" beside this one.
# All keys are explained in ${join(packageDir(), "config.example.yaml")}

`;
  const lacking = (had: string[], names: string[] = []): string[] =>
    names.filter((name, index) => ![...had, ...names.slice(0, index)].some((other) => sameRepo(other, name)));
  return editConfig(
    home,
    (draft) => {
      for (const kind of new Set(providers)) {
        if (known.providers.some((provider) => provider.kind === kind)) continue;
        const cli = findAgentCli(kind, env);
        const agent = cli === PLANS[kind].clis[0] ? undefined : cli;
        draft.append(["providers"], { kind, agent }, "Only what is listed here is ever spent.");
      }
      for (const repo of lacking(known.repos, repos))
        draft.append(["repos"], repo, "OWNER/NAME gets pull requests and issues. A path gets branches and reports.");
      for (const owner of lacking(known.owners, owners))
        draft.append(
          ["owners"],
          owner,
          "These accounts' active, public repos take part. `exclude_repos` leaves some out.",
        );
      for (const [key, value] of Object.entries(forge ?? {})) draft.set(["forge", key], value);
    },
    { header },
  );
}
