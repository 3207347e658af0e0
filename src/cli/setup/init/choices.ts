import { isLocalName, parseOwner } from "../../../config/repo-name.ts";
import { describeError, usageError } from "../../../model/errors.ts";
import { SECOND } from "../../../model/time.ts";
import { type Choices, findAgentCli, PLANS, type PlanKind } from "../../../setup/offers.ts";
import type { Context } from "../../../shift/context.ts";
import { createServices } from "../../../shift/services.ts";
import { createGit } from "../../../workspace/git.ts";
import { findLocalRepo } from "../../../workspace/local-repo.ts";
import { repoArgument } from "../../run.ts";
import type { Choice, Questions } from "./dialogue.ts";

export interface ChoiceFlags {
  provider?: PlanKind[];
  repo?: string[];
  owner?: string[];
  githubUrl?: string;
  giteaUrl?: string;
}

export async function choicesFromFlags(flags: ChoiceFlags, { env }: Context, cwd: string): Promise<Choices> {
  const names = (flags.repo ?? []).map((typed) => repoArgument(typed, cwd));
  const repos = names.map(async (name) => {
    if (!isLocalName(name)) return name;
    const repo = await findLocalRepo(name, createGit(env)).catch((error) => {
      throw usageError(describeError(error), "");
    });
    return repo.name;
  });
  const owners = (flags.owner ?? []).map((typed) => {
    const owner = parseOwner(typed.trim());
    if (!owner) throw usageError(`"${typed}" is not an account's name`, "For one repo, use --repo.");
    return owner;
  });
  const url = flags.giteaUrl ?? flags.githubUrl;
  const forge = url === undefined ? undefined : ({ kind: flags.giteaUrl ? "gitea" : "github", api_url: url } as const);
  return { providers: flags.provider, repos: await Promise.all(repos), owners, forge };
}

export async function askForProvider(ask: Questions, { config, env }: Context): Promise<Choices> {
  const listed = config.providers.map(({ name, kind }) => name ?? kind);
  const offers = (Object.keys(PLANS) as PlanKind[])
    .filter((kind) => !config.providers.some((provider) => provider.kind === kind))
    .map((kind) => ({ kind, cli: findAgentCli(kind, env) }))
    .sort((a, b) => Number(!a.cli) - Number(!b.cli))
    .map(({ kind, cli }) => ({
      value: { providers: [kind] },
      label: PLANS[kind].label,
      hint: cli ? `found ${cli}` : `${PLANS[kind].clis[0]} is not installed`,
    }));
  if (listed.length > 0)
    return ask.select<Choices>("Add another subscription?", [
      { value: {}, label: `No, keep ${listed.join(", ")}` },
      ...offers,
    ]);
  const none = { value: {}, label: "None for now", hint: "only tasks that need no model" };
  return ask.select<Choices>("Whose unused quota may Nightshift spend?", [...offers, none]);
}

export async function askForRepos(ask: Questions, context: Context, cwd: string): Promise<Choices> {
  const { config, env } = context;
  const [here, login] = await Promise.all([
    findLocalRepo(cwd, createGit(env)).catch(() => undefined),
    createServices(context, AbortSignal.timeout(10 * SECOND))
      .hostedForge()
      .then((forge) => forge.viewer())
      .catch(() => undefined),
  ]);
  const listed = [...config.repos, ...config.owners];
  const choices: Choice<Choices | undefined>[] = [{ value: undefined, label: "A repo that I name" }];
  if (login && !listed.includes(login)) {
    const label = `The active${config.public_only ? ", public" : ""} repos of ${login}`;
    choices.unshift({ value: { owners: [login] }, label, hint: "pull requests and issues" });
  }
  if (here && !listed.includes(here.name))
    choices.unshift({ value: { repos: [here.name] }, label: here.name, hint: "local branches and reports" });
  const chosen = await (listed.length > 0
    ? ask.select("Add more repos?", [{ value: {}, label: `No, keep ${listed.join(", ")}` }, ...choices])
    : ask.select("Where may it work?", [...choices, { value: {}, label: "Nowhere for now" }]));
  return chosen ?? askForName(ask, context, cwd);
}

async function askForName(ask: Questions, context: Context, cwd: string): Promise<Choices> {
  let message = "A path, OWNER/NAME or a repo's URL (Enter alone skips)";
  for (;;) {
    const typed = await ask.text(message);
    try {
      return await choicesFromFlags({ repo: typed ? [typed] : [] }, context, cwd);
    } catch (error) {
      message = describeError(error);
    }
  }
}
