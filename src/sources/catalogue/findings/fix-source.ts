import { isLocalName, sameRepo } from "../../../config/repo-name.ts";
import type { Offer } from "../../../forge/forge.ts";
import { once } from "../../../model/async.ts";
import { reachOf, usageError } from "../../../model/errors.ts";
import type { Job } from "../../../model/job.ts";
import type { Repo } from "../../../model/repo.ts";
import type { Demand, Source, Supply, Work } from "../../source.ts";
import { discover, isAllowed } from "../discover.ts";
import { type TaskInput, taskRecipe } from "../recipe.ts";
import { FIX_SOURCE, fixSpec, fixTask, type Wish } from "./fix-job.ts";
import { readLedger } from "./ledger.ts";
import { stopWatching, watchedRepos, watchForTicks } from "./watch.ts";

const SEEDED_KEY = "findings-seeded";
const MOST_ERRORS = 2;

/** Turns a finding into a small pull request when the owner ticks its box, or names it in `nightshift fix`. */
export const fixes: Source = {
  name: FIX_SOURCE,
  claim: "surplus",
  open: openSupply,
  recipe: (job) => taskRecipe(job as Job<TaskInput>),
  disowns: ({ repo }, config) => (isAllowed(repo.name, config) ? undefined : "The config no longer allows this repo."),
};

function openSupply(demand: Demand): Supply {
  const { order, config, store } = demand;
  const isNamed = order.task !== undefined && order.sources?.includes(FIX_SOURCE) === true;
  const wishes = once(() => (isNamed ? findNamed(demand) : findTicked(demand)));
  const usesForge = config.owners.length > 0 || !config.repos.every(isLocalName);
  const mayHaveTicks = (): boolean =>
    watchedRepos(store.state).length > 0 || (usesForge && !store.state.get(SEEDED_KEY));
  let given = 0;

  async function next(): Promise<Work | undefined> {
    if (isNamed ? (await wishes()).length === 0 : order.task || given >= config.tasks_per_run || !mayHaveTicks())
      return undefined;
    if (!(await demand.admit()).open) return undefined;
    const wish = (await wishes()).shift();
    if (!wish) return undefined;
    given++;
    return { spec: fixSpec(wish, config), reason: isNamed ? "asked for by name" : `its box is ticked: ${wish.url}` };
  }
  return { next };
}

async function findTicked(demand: Demand): Promise<Wish[]> {
  const { order, store, config } = demand;
  const wishes: Wish[] = [];
  for (const repo of await reposToWatch(demand)) {
    if (!isAllowed(repo.name, config) || (order.repo && !sameRepo(order.repo, repo.name))) continue;
    const { open, offers } = await readFindings(demand, repo);
    if (open.length === 0 && !order.dryRun) stopWatching(store.state, repo);
    const due = open.filter(({ entry }) => {
      const task = fixTask(entry.id);
      const tries = store.jobs.list({ repo: repo.name, task, limit: MOST_ERRORS });
      const isTried = tries.length === MOST_ERRORS || tries.some(({ outcome }) => outcome !== "error");
      return entry.ticked && !isTried && !offers.some(({ marker }) => marker.task === task);
    });
    // The repo may have been archived or excluded since.
    const [current] = due.length > 0 ? await discover({ ...demand, order: { ...order, repo: repo.name } }) : [];
    if (current) wishes.push(...due.map((wish) => ({ ...wish, repo: current })));
  }
  return wishes;
}

/** A new store learns from the forge, once, where findings are open. */
async function reposToWatch(demand: Demand): Promise<Repo[]> {
  const { store, config, order } = demand;
  const repos = watchedRepos(store.state);
  if (store.state.get(SEEDED_KEY) || (config.owners.length === 0 && config.repos.every(isLocalName))) return repos;
  if (order.repo && isLocalName(order.repo)) return repos;
  const forge = await demand.hostedForge();
  for (const { repo: name, kind, marker } of await forge.listOpenOffers([])) {
    const isNew = isAllowed(name, config) && !repos.some((repo) => repo.name === name);
    if (kind === "issue" && marker.findings?.length && isNew) repos.push(await forge.getRepo(name));
  }
  if (order.dryRun) return repos;
  for (const repo of repos) watchForTicks(store.state, repo);
  store.state.set(SEEDED_KEY, true);
  return repos;
}

async function findNamed(demand: Demand): Promise<Wish[]> {
  const { order, store, config } = demand;
  const watched = order.repo ? [] : watchedRepos(store.state).filter(({ name }) => isAllowed(name, config));
  const search = async (repos: Repo[]) =>
    (await Promise.all(repos.map((repo) => readFindings(demand, repo)))).flatMap(({ open, offers }) =>
      open.filter(({ entry }) => fixTask(entry.id) === order.task).map((wish) => ({ wish, offers })),
    );
  const known = await search(watched);
  const found = known.length > 0 ? known : await search(await discover(demand));
  const names = [...new Set(found.map(({ wish }) => wish.repo.name))];
  const id = order.task?.replace(fixTask(""), "");
  if (!found[0]) throw usageError(`No open finding has the id "${id}"`, "Each shows its id after its title.");
  if (names.length > 1) throw usageError(`${names.join(" and ")} both have a finding ${id}`, "Choose one with --repo.");

  const { wish, offers } = found[0];
  const about = { repo: wish.repo.name, task: order.task };
  const pull = offers.find(
    ({ kind, state, marker }) => kind === "pr" && state === "open" && marker.task === order.task,
  );
  if (pull) demand.passOver({ ...about, reason: `its pull request is still open: ${pull.url}` });
  if (pull || store.jobs.list({ ...about, limit: 1 }).some(({ state }) => state !== "ended")) return [];
  const current = await discover({ ...demand, order: { ...order, repo: wish.repo.name } });
  return current.map((repo) => ({ ...wish, repo }));
}

/** Only people with write access can edit our issue, so a tick in it is an order. */
async function readFindings(demand: Demand, repo: Repo): Promise<{ open: Wish[]; offers: Offer[] }> {
  const forges = repo.local ? [demand.localForge] : [demand.localForge, await demand.hostedForge()];
  const lists = await Promise.all(forges.map((forge) => forge.listOffers(repo))).catch((error) => {
    if (reachOf(error) !== "job") throw error;
    demand.warn(error);
    return [];
  });
  const offers = lists.flat();
  const open = offers
    .filter(({ kind, state, marker }) => kind === "issue" && state === "open" && marker.findings)
    .flatMap(({ body, url }) => (readLedger(body)?.open ?? []).map((entry) => ({ repo, entry, url })));
  return { open, offers };
}
