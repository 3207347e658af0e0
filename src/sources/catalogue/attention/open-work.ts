import { isLocalName } from "../../../config/repo-name.ts";
import type { ListedRepo, Offer } from "../../../forge/forge.ts";
import { NightshiftError } from "../../../model/errors.ts";
import type { Repo } from "../../../model/repo.ts";
import type { Services } from "../../../pipeline/step.ts";
import { createGit } from "../../../workspace/git.ts";
import { findLocalRepo } from "../../../workspace/local-repo.ts";
import { type Candidate, isListed } from "../discover.ts";
import { FIX_SOURCE } from "../findings/fix-name.ts";
import type { TaskInput } from "../recipe.ts";
import { takesRoom } from "../selection/eligibility.ts";
import { type OpenWork, toOpenWork } from "./caps.ts";
import { catalogueOffers, storedLedgers } from "./ledger.ts";

/** All that we have open: in these repos, in the config's local ones and wherever we have worked. It throws if it cannot tell. */
export async function readOpenOffers(services: Services, repos: readonly Candidate[]): Promise<Offer[]> {
  const given = new Set(repos.map(({ name }) => name));
  const worked = storedLedgers(services)
    .map(({ repo }) => repo)
    .filter(({ name }) => !given.has(name));
  const hosted = [...repos.filter(isListed), ...mayBeBusy(worked)];
  const paths = [...services.config.repos, ...worked.map(({ name }) => name)].filter(
    (name) => isLocalName(name) && !given.has(name),
  );
  const found = await Promise.all([...new Set(paths)].map((path) => unlessGone(path, services)));
  const local = new Map([...repos, ...found.flat()].filter((repo) => repo.local).map((repo) => [repo.name, repo]));
  const offers = await Promise.all([
    hosted.length > 0 ? (await services.hostedForge()).listOpenOffers(hosted) : [],
    ...[...local.values()].map((repo) => services.localForge.listOffers(repo)),
  ]);
  return offers.flat().filter(({ state }) => state === "open");
}

/** What the caps count before a job starts: these open offers, and those that unfinished jobs are on their way to making. */
export function openAndComing(offers: readonly Offer[], services: Services): OpenWork[] {
  const { jobs, journal } = services.store;
  const open = toOpenWork(catalogueOffers(offers, services));
  const coming = jobs.unfinished().flatMap(({ id, source, repo }): OpenWork[] => {
    const start = ["catalogue", FIX_SOURCE].includes(source) ? journal.first(id)?.event : undefined;
    if (start?.type !== "job-started") return [];
    const { task } = start.spec.input as TaskInput;
    const isNew = !open.some((work) => work.repo === repo && work.task === task.id);
    return isNew && takesRoom(task, start.spec.repo)
      ? [{ repo, kind: task.output_mode, task: task.id, label: `job ${id}` }]
      : [];
  });
  return [...open, ...coming];
}

/** The hosted ones among stored repos, whose count of open items dates from before our own work. */
export function mayBeBusy(stored: readonly Candidate[]): ListedRepo[] {
  return stored.filter(isListed).map((repo) => ({ ...repo, openItems: 1 }));
}

async function unlessGone(path: string, { env }: Services): Promise<Repo[]> {
  try {
    return [await findLocalRepo(path, createGit(env))];
  } catch (error) {
    if (error instanceof NightshiftError && error.code === "bad-repo") return [];
    throw error;
  }
}
