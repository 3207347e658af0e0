import { existsSync } from "node:fs";
import { settingsFor } from "../../../config/load.ts";
import { isLocalName, sameRepo } from "../../../config/repo-name.ts";
import { inShard } from "../../../config/shard.ts";
import type { Offer } from "../../../forge/forge.ts";
import { usageError } from "../../../model/errors.ts";
import type { Job } from "../../../model/job.ts";
import { forgeFor } from "../../../pipeline/step.ts";
import type { Demand, PassedOver, Source, Supply, Work } from "../../source.ts";
import { findDashboard } from "../attention/boxes.ts";
import { capReached, type OpenWork } from "../attention/caps.ts";
import { storedLedgers } from "../attention/ledger.ts";
import { mayBeBusy, openAndComing, readOpenOffers } from "../attention/open-work.ts";
import { narrow } from "../attention/repo-file.ts";
import { type Candidate, discover, disowns, isAllowed, lookUp, skipBadEntry } from "../discover.ts";
import { type TaskInput, taskRecipe } from "../recipe.ts";
import { takesRoom, undeliverable } from "../selection/eligibility.ts";
import { openFiles, steeringOf } from "../selection/standing.ts";
import { fixSpec, type OpenFinding } from "./fix-job.ts";
import { FIX_SOURCE, fixTask } from "./fix-name.ts";
import { readSheet } from "./sheet.ts";

const MOST_ERRORS = 2;

/** Turns a finding into a small pull request when the owner ticks its box, or names it in `nightshift fix`. */
export const fixes: Source = {
  name: FIX_SOURCE,
  claim: "surplus",
  open: openSupply,
  recipe: (job) => taskRecipe(job as Job<TaskInput>),
  disowns,
};

function openSupply(demand: Demand): Supply {
  const { order, config } = demand;
  const isNamed = order.task !== undefined && order.sources?.includes(FIX_SOURCE) === true;
  let wanted: OpenFinding[] | undefined = order.task && !isNamed ? [] : undefined;
  const given: OpenWork[] = [];

  async function next(): Promise<Work | undefined> {
    // A wrong id is worth saying even without quota. Ticks are not worth a request until there is some.
    if (isNamed) wanted ??= await findNamed(demand);
    else if (given.length >= config.tasks_per_run) return undefined;
    if (wanted?.length === 0 || !(await demand.admit()).open) return undefined;
    wanted ??= await findTicked(demand);
    for (let finding = wanted.shift(); finding; finding = wanted.shift()) {
      const { repo } = finding;
      // A dry run starts no job, so only this list knows of the room that its fixes would take.
      const planned = order.dryRun ? given : [];
      const work = await workFor(finding, { isNamed, planned }, demand).catch((error) =>
        skipBadEntry(repo, error, demand).at(0),
      );
      if (!work) continue;
      const task = fixTask(finding.entry.id);
      given.push({ repo, kind: "pr", task, label: `${task} (planned)` });
      return work;
    }
    return undefined;
  }
  return { next };
}

/** Only people with write access can edit our issue, so a tick in it is an order. Each is followed once. */
async function findTicked(demand: Demand): Promise<OpenFinding[]> {
  return (await findOpen(demand, knownRepos(demand))).filter(({ repo, entry }) => {
    if (!entry.ticked) return false;
    const tries = demand.store.jobs.list({ repo, task: fixTask(entry.id), limit: MOST_ERRORS });
    return tries.length < MOST_ERRORS && tries.every(({ outcome }) => outcome === "error");
  });
}

async function findNamed(demand: Demand): Promise<OpenFinding[]> {
  const { order, store } = demand;
  const search = async (repos: Candidate[]): Promise<OpenFinding[]> =>
    (await findOpen(demand, repos)).filter(({ entry }) => fixTask(entry.id) === order.task);
  const known = await search(knownRepos(demand));
  const [finding, ...others] = known.length > 0 ? known : await search(await discover(demand));
  const id = order.task?.replace(fixTask(""), "");
  if (!finding) throw usageError(`No open finding has the id "${id}"`, "Each shows its id after its title.");
  const rival = others.find(({ repo }) => repo !== finding.repo);
  if (rival) throw usageError(`${finding.repo} and ${rival.repo} both have a finding ${id}`, "Choose one with --repo.");
  const [latest] = store.jobs.list({ repo: finding.repo, task: order.task, limit: 1 });
  return latest && latest.state !== "ended" ? [] : [finding];
}

function knownRepos(demand: Demand): Candidate[] {
  return storedLedgers(demand).flatMap(({ repo }) => (repo.local && !existsSync(repo.name) ? [] : [repo]));
}

/** In the local reports of these repos, and in our open issues, which the forge lists in one request. */
async function findOpen(demand: Demand, repos: readonly Candidate[]): Promise<OpenFinding[]> {
  const { order, config, localForge } = demand;
  const isWanted = (name: string): boolean =>
    isAllowed(name, config) && inShard(name, demand.home.shard) && (!order.repo || sameRepo(order.repo, name));
  const usesForge = !(order.repo ? [order.repo] : [...config.owners, ...config.repos]).every(isLocalName);
  const lists = await Promise.all([
    usesForge ? (await demand.hostedForge()).listOpenOffers(mayBeBusy(repos.filter(({ local }) => !local))) : [],
    ...repos.map((repo) => localForge.listOffers(repo)),
  ]);
  return lists
    .flat()
    .filter(({ repo, kind, marker }) => kind === "issue" && marker.findings && isWanted(repo))
    .flatMap(({ repo, body, url }) => (readSheet(body)?.open ?? []).map((entry) => ({ repo, entry, url })));
}

async function workFor(
  finding: OpenFinding,
  { isNamed, planned }: { isNamed: boolean; planned: readonly OpenWork[] },
  demand: Demand,
): Promise<Work | undefined> {
  const [repo] = await lookUp(finding.repo, demand);
  if (!repo) return undefined;
  const task = fixTask(finding.entry.id);
  const offers = await (await forgeFor(demand, repo)).listOffers(repo);
  const isInTheWay = ({ marker, state }: Offer): boolean => marker.task === task && (state === "open" || !isNamed);
  const pull = offers.find((offer) => offer.kind === "pr" && isInTheWay(offer));
  const passOver = (note: PassedOver): undefined => void demand.passOver({ ...note, repo: repo.name, task });
  if (pull?.state === "open") passOver({ reason: `its pull request is still open: ${pull.url}` });
  if (pull || (!demand.order.now && steeringOf(findDashboard(offers, repo.name), demand).paused)) return undefined;

  const wishes = await openFiles(repo, demand).wishes();
  if ("against" in wishes) return passOver({ reason: wishes.against });
  const settings = narrow(settingsFor(demand.config, repo.name), wishes);
  const spec = fixSpec(finding, { repo, settings }, demand);
  if (takesRoom(spec.input.task, repo)) {
    const reason = undeliverable(spec.input.task, repo, settings);
    if (reason) return passOver({ reason });
    const open = [...openAndComing(await readOpenOffers(demand, [repo]), demand), ...planned];
    const full = capReached({ repo: repo.name, kind: "pr", task }, open, { ...demand.config, ...settings });
    if (full) return passOver(full);
  }
  return { spec, reason: isNamed ? "asked for by name" : `its box is ticked: ${finding.url}` };
}
