import { watchedRepos } from "../config/load.ts";
import { isLocalName } from "../config/repo-name.ts";
import type { Offer } from "../forge/forge.ts";
import { reachOf } from "../model/errors.ts";
import type { Repo } from "../model/repo.ts";
import type { Services } from "../pipeline/step.ts";
import { afterTick, type Tick } from "../report/after-tick.ts";
import { createGit } from "../workspace/git.ts";
import { findLocalRepo } from "../workspace/local-repo.ts";
import type { RunResult } from "./result.ts";

/** The feeds and notifications. What goes wrong becomes a warning. Gives the time at which they are next due. */
export function seeToMorning(services: Services, result: RunResult, tick?: Tick): Promise<number | undefined> {
  const warn = (message: string): void => {
    services.log.warn(message);
    result.warnings.push(services.outbound.redact(message));
  };
  return afterTick({ ...services, warn, openOffers: () => openOffers(services) }, tick);
}

/** Whatever the filters say today: a pull request stays open when its repo falls quiet. */
async function openOffers(services: Services): Promise<Offer[]> {
  const served = services.store.database.all<{ repo: string }>(
    "SELECT DISTINCT repo FROM jobs WHERE outcome IN ('pr', 'issue', 'branch', 'updated')",
  );
  const names = [
    ...new Set([...services.config.repos, ...watchedRepos(services.config), ...served.map(({ repo }) => repo)]),
  ];
  const local = await existing(names.filter(isLocalName), (name) => findLocalRepo(name, createGit(services.env)));
  const offered = (await Promise.all(local.map((repo) => services.localForge.listOffers(repo)))).flat();
  const branches = offered.filter(({ kind, state }) => kind === "pr" && state === "open");
  const hosted = names.filter((name) => !isLocalName(name));
  if (hosted.length === 0 && services.config.owners.length === 0) return branches;
  const forge = await services.hostedForge();
  return [...branches, ...(await forge.listOpenOffers(await existing(hosted, (name) => forge.getRepo(name))))];
}

/** A repo that is gone has nothing open, and two names may stand for one repo. */
async function existing<Found extends Repo>(names: string[], find: (name: string) => Promise<Found>): Promise<Found[]> {
  const found = new Map<string, Found>();
  for (const name of names) {
    try {
      const repo = await find(name);
      found.set(repo.name, repo);
    } catch (error) {
      if (reachOf(error) !== "job") throw error;
    }
  }
  return [...found.values()];
}
