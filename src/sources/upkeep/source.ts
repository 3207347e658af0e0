import { settingsFor } from "../../config/load.ts";
import { isLocalName, sameRepo } from "../../config/repo-name.ts";
import type { RepoSettings } from "../../config/schema.ts";
import type { Ci, Offer } from "../../forge/forge.ts";
import { once } from "../../model/async.ts";
import type { Job } from "../../model/job.ts";
import type { Repo } from "../../model/repo.ts";
import { TIER_TOKENS } from "../../model/task.ts";
import { DAY } from "../../model/time.ts";
import { findDashboard } from "../catalogue/attention/boxes.ts";
import { catalogueOffers, fromWriters, isStale, readLedger, storedLedgers } from "../catalogue/attention/ledger.ts";
import { mayBeBusy } from "../catalogue/attention/open-work.ts";
import { narrow } from "../catalogue/attention/repo-file.ts";
import { disowns, isAllowed, lookUp, skipBadEntry } from "../catalogue/discover.ts";
import { describeFix } from "../catalogue/findings/fix-job.ts";
import { isFixTask } from "../catalogue/findings/fix-name.ts";
import { type Catalogue, loadCatalogue } from "../catalogue/load.ts";
import { tokenLimits } from "../catalogue/selection/spec.ts";
import { openFiles, steeringOf } from "../catalogue/selection/standing.ts";
import type { Demand, Source, Supply, Work } from "../source.ts";
import { describeNeed, diagnose, MAX_TRIES, type Need } from "./needs.ts";
import { type UpkeepInput, upkeepRecipe } from "./recipe.ts";
import type { Patient } from "./steps.ts";
import { sweep, unswept } from "./sweep.ts";

const NAME = "upkeep";
/** A repo that has not been read for this long may be gone. If it is not, selection reads it again. */
const FORGOTTEN_AFTER = 7 * DAY;

/** Looks after the pull requests of tasks and fixes on a forge. */
export const upkeep: Source = {
  name: NAME,
  claim: "surplus",
  open: openSupply,
  recipe: (job) => upkeepRecipe((job as Job<UpkeepInput>).input),
  disowns,
};

interface Round extends Demand {
  catalogue(): Promise<Catalogue>;
  /** Why no agent can run just now, if none can. */
  noAgent?: string;
}

function openSupply(demand: Demand): Supply {
  const { order, config } = demand;
  const named = order.repo ? [order.repo] : [...config.owners, ...config.repos];
  const round: Round = { ...demand, catalogue: once(async () => loadCatalogue(demand.home)) };
  const work = makeRound(round);
  let isOver = named.every(isLocalName) || (order.repo !== undefined && !isAllowed(order.repo, config));
  return {
    async next() {
      if (isOver) return undefined;
      const admission = await demand.admit();
      if (!admission.open && admission.cause !== "no-provider" && admission.cause !== "tools") return undefined;
      round.noAgent = admission.open ? undefined : admission.reason;
      const { value, done } = await work.next();
      isOver = done === true;
      return value;
    },
  };
}

/** Each pull request is looked at once in an order, just before its job would start. */
async function* makeRound(round: Round): AsyncGenerator<Work, undefined> {
  const { order, config, clock } = round;
  const stored = storedLedgers(round).filter(({ repo }) => !repo.local);
  const offers = await (await round.hostedForge()).listOpenOffers(mayBeBusy(stored.map(({ repo }) => repo)));
  const open = catalogueOffers(offers, round);
  const pulls = open.filter(
    ({ kind, marker }) => kind === "pr" && marker.task === (order.task?.toLowerCase() ?? marker.task),
  );
  const mayHaveMerges = stored.filter(
    (ledger) =>
      !order.dryRun &&
      clock() - ledger.readAt < FORGOTTEN_AFTER &&
      (isStale(ledger, open, round) || unswept(ledger.repo.name, ledger, round).length > 0),
  );

  for (const name of new Set([...pulls.map(({ repo }) => repo), ...mayHaveMerges.map(({ repo }) => repo.name)])) {
    if (!isAllowed(name, config) || (order.repo && !sameRepo(order.repo, name))) continue;
    const known = stored.find(({ repo }) => repo.name === name);
    if (order.dryRun && !known) {
      round.passOver({ repo: name, task: NAME, reason: "pending: whether its open pull requests need upkeep" });
      continue;
    }
    const steering = steeringOf(findDashboard(offers, name), round);
    if (steering.paused && !order.now) continue;
    try {
      const [repo] = await lookUp(name, round);
      if (!repo) continue;
      const allowed = once(async () => {
        const wishes = await openFiles(repo, round).wishes();
        if ("limits" in wishes) return narrow(settingsFor(config, name), wishes);
        round.passOver({ repo: name, reason: wishes.against });
        return undefined;
      });
      if (known && !order.dryRun) {
        const ledger = isStale(known, open, round) ? await readLedger(repo, round) : known;
        if (unswept(name, ledger, round).length > 0 && (await allowed())) await sweep(repo, ledger, round);
      }
      for (const offer of pulls.filter((pull) => pull.repo === name)) {
        const found = await examine(repo, offer, round);
        const settings = found && (await allowed());
        const work = found && settings && (await workFor(repo, { ...found, settings }, round));
        if (work) yield work;
      }
    } catch (error) {
      skipBadEntry(name, error, round);
    }
  }
}

async function examine(repo: Repo, offer: Offer, round: Round): Promise<{ patient: Patient; need: Need } | undefined> {
  const { marker, number, url, title, body } = offer;
  const jobs = round.store.jobs.list({ source: NAME, repo: repo.name, task: marker.task, limit: MAX_TRIES });
  if (jobs.some(({ state }) => state !== "ended")) return undefined;
  const forge = await round.hostedForge();
  const [pull, comments] = await Promise.all([forge.getPullRequest(repo, number), forge.listComments(repo, offer)]);
  if (pull.state !== "open") return undefined;
  const ci = await forge.readCi(repo, pull.head);
  const onBase = ci.state === "red" ? await failuresOnBase(repo, round) : [];
  const need = diagnose({
    pull,
    marker,
    said: comments.flatMap((comment) => comment.marker ?? []),
    heard: await fromWriters(forge, repo, comments),
    failures: ci.failures.filter(({ name }) => !onBase.some((failure) => failure.name === name)),
    triedAt: jobs.map(({ startedAt }) => startedAt),
    staleDays: settingsFor(round.config, repo.name).stale_pr_days,
    now: round.clock(),
  });
  const left =
    need &&
    ("left" in need ? need.left : need.kind !== "retire" && round.noAgent && `${describeNeed(need)}. ${round.noAgent}`);
  if (left) round.passOver({ repo: repo.name, task: `${NAME} of ${marker.task}`, reason: `${url}: ${left}` });
  if (!need || "left" in need || left) return undefined;
  return { patient: { number, url, title, body, marker, branch: pull.branch, head: pull.head }, need };
}

async function failuresOnBase(repo: Repo, { workspaces, hostedForge }: Round): Promise<Ci["failures"]> {
  const { remote } = await workspaces.mirror(repo);
  const tip = (await remote.branches(repo.defaultBranch)).get(repo.defaultBranch);
  return tip ? (await (await hostedForge()).readCi(repo, tip)).failures : [];
}

async function workFor(
  repo: Repo,
  { patient, need, settings }: { patient: Patient; need: Need; settings: RepoSettings },
  round: Round,
): Promise<Work | undefined> {
  const { task: id } = patient.marker;
  const task = (await round.catalogue()).tasks.find((known) => known.id === id) ?? (isFixTask(id) && describeFix(id));
  if (!task) return undefined;
  const input: UpkeepInput = {
    patient,
    need,
    instructions: settings.tasks[task.id]?.instructions ?? task.instructions,
    rounds: settings.max_review_iterations,
    bounds: { maxLines: settings.max_diff_lines, lifted: task.lifts ? [task.lifts] : [] },
  };
  const spec = {
    source: NAME,
    repo,
    task: task.id,
    labels: { category: NAME, output_mode: "pr" },
    ...tokenLimits(need.kind === "retire" ? 0 : TIER_TOKENS.medium.most, round),
    from: { branch: patient.branch },
    input,
  };
  return { spec, reason: `${patient.url}: ${describeNeed(need)}` };
}
