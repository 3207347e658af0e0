import picomatch from "picomatch";
import { watchedRepos } from "../../config/load.ts";
import { isLocalName, sameRepo } from "../../config/repo-name.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedRepo } from "../../forge/forge.ts";
import { describeError, reachOf, usageError } from "../../model/errors.ts";
import type { Repo } from "../../model/repo.ts";
import { DAY } from "../../model/time.ts";
import { createGit } from "../../workspace/git.ts";
import { findLocalRepo } from "../../workspace/local-repo.ts";
import type { Demand } from "../source.ts";

export type Candidate = ListedRepo | Repo;

export function isListed(repo: Candidate): repo is ListedRepo {
  return !repo.local;
}

export function isAllowed(name: string, { repos, owners }: Config): boolean {
  const owner = name.split("/")[0]?.toLowerCase();
  return (
    isLocalName(name) ||
    repos.some((named) => sameRepo(named, name)) ||
    owners.some((known) => known.toLowerCase() === owner)
  );
}

export function disowns({ repo }: { repo: Repo }, config: Config): string | undefined {
  return isAllowed(repo.name, config) ? undefined : "The config no longer allows this repo.";
}

/** The repos that this order may work on: the named ones, and those of the owners that pass the filters. */
export async function discover(demand: Demand): Promise<Candidate[]> {
  const { config, order } = demand;
  if (order.repo && !isAllowed(order.repo, config)) {
    // Watching a repo allows its labelled issues, and no task.
    if (!order.task && watchedRepos(config).some((name) => sameRepo(name, order.repo ?? ""))) return [];
    throw usageError(
      `${order.repo} is not allowed`,
      `Add it to \`repos\`, or its owner to \`owners\`, in ${demand.home.config}.`,
    );
  }
  const [named, ...owned] = await Promise.all([
    Promise.all((order.repo ? [order.repo] : config.repos).map((name) => lookUp(name, demand))),
    ...(order.repo ? [] : config.owners).map((owner) => reposOf(owner, demand)),
  ]);
  const recent = owned.flat().sort((a, b) => (b.pushedAt ?? 0) - (a.pushedAt ?? 0));
  const all = [...named.flat(), ...recent.slice(0, config.max_repos_to_consider)];
  return all.filter((repo, index) => all.findIndex(({ name }) => sameRepo(name, repo.name)) === index);
}

/** The repo, or nothing if it cannot be read or is to be left alone. */
export async function lookUp(name: string, demand: Demand): Promise<Candidate[]> {
  try {
    if (isLocalName(name)) return [await findLocalRepo(name, createGit(demand.env))];
    const repo = await (await demand.hostedForge()).getRepo(name);
    // `--repo` may name one that only `owners` allows, and then the owner's wish to leave it alone still holds.
    const isNamed = demand.config.repos.some((named) => sameRepo(named, name));
    const reason = repo.archived ? "it is archived" : isNamed ? undefined : forbids(repo, demand.config);
    if (reason) demand.passOver({ repo: repo.name, reason });
    return reason ? [] : [repo];
  } catch (error) {
    return skipBadEntry(name, error, demand);
  }
}

async function reposOf(owner: string, demand: Demand): Promise<ListedRepo[]> {
  const { config, clock } = demand;
  const kept: ListedRepo[] = [];
  try {
    for await (const repo of (await demand.hostedForge()).listRepos(owner)) {
      const reason = forbids(repo, config) ?? unpromising(repo, config, clock());
      if (!reason) kept.push(repo);
      else if (!config.repos.some((named) => sameRepo(named, repo.name))) demand.passOver({ repo: repo.name, reason });
      // The list is in order of the last push, so nothing better follows.
      if (kept.length >= config.max_repos_to_consider || (repo.pushedAt !== null && isInactive(repo, config, clock())))
        break;
    }
  } catch (error) {
    return skipBadEntry(owner, error, demand);
  }
  return kept;
}

/** One repo's failure leaves the others unharmed. */
export function skipBadEntry(name: string, error: unknown, demand: Demand): [] {
  if (reachOf(error) !== "job") throw error;
  demand.warn(error);
  demand.passOver({ repo: name, reason: describeError(error) });
  return [];
}

function forbids(repo: ListedRepo, config: Config): string | undefined {
  const spellings = [repo.name, repo.name.slice(repo.name.indexOf("/") + 1)];
  const excluded = config.exclude_repos.find((glob) =>
    spellings.some((name) => picomatch.isMatch(name, glob, { nocase: true, dot: true })),
  );
  if (excluded) return `exclude_repos has "${excluded}"`;
  return config.public_only && repo.isPrivate ? "it is private, and public_only is on" : undefined;
}

function unpromising(repo: ListedRepo, config: Config, now: number): string | undefined {
  if (repo.fork) return "it is a fork";
  if (repo.archived) return "it is archived";
  if (isInactive(repo, config, now)) return `it has had no push for ${config.max_inactive_days} days`;
  return repo.sizeKb < config.min_size_kb ? `it is smaller than min_size_kb (${config.min_size_kb})` : undefined;
}

function isInactive({ pushedAt }: ListedRepo, { max_inactive_days: days }: Config, now: number): boolean {
  return days > 0 && (pushedAt ?? 0) < now - days * DAY;
}
