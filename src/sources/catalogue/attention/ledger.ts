import { inShard } from "../../../config/shard.ts";
import { findTaskFiles } from "../../../config/task-files.ts";
import type { Comment, HostedForge, Item, Offer } from "../../../forge/forge.ts";
import { reachOf } from "../../../model/errors.ts";
import type { JobSummary } from "../../../model/job.ts";
import type { Repo } from "../../../model/repo.ts";
import { DAY } from "../../../model/time.ts";
import type { Services } from "../../../pipeline/step.ts";
import { LEDGER_PREFIX } from "../../../report/fates.ts";
import type { Demand } from "../../source.ts";
import { type Candidate, isAllowed } from "../discover.ts";
import { isFixTask } from "../findings/fix-name.ts";
import { findDashboard, readBoxes } from "./boxes.ts";
import { isReport, type Ledger, updateLedger } from "./trace.ts";

const MAX_TRACES = 200;
/** The most threads that one reading of a repo looks into. */
const MAX_THREADS = 10;

export interface StoredLedger extends Ledger {
  repo: Candidate;
  readAt: number;
  /** The tasks that its dashboard asked for then. */
  asked: string[];
}

/** Of every repo that was ever read and is still allowed. */
export function storedLedgers({ store, config }: Services): StoredLedger[] {
  const ledgers = store.state.list<StoredLedger>(LEDGER_PREFIX).map(({ value }) => value);
  return ledgers.filter(({ repo }) => isAllowed(repo.name, config));
}

/** The work of tasks and fixes, without plans, audits, labelled issues, the dashboard and other shards' repos. */
export function catalogueOffers(offers: readonly Offer[], { home }: Services): Offer[] {
  const tasks = findTaskFiles(home);
  return offers.filter(
    ({ marker, repo }) => (tasks.has(marker.task) || isFixTask(marker.task)) && inShard(repo, home.shard),
  );
}

export function lastJobsOn(repo: string, { store }: Services, task?: string): JobSummary[] {
  return store.jobs.list({ source: "catalogue", repo, task, limit: 2 });
}

/** Whether anything may have happened since it was read. `open` are the catalogue's open offers in all repos. */
export function isStale({ repo, readAt, traces }: StoredLedger, open: readonly Offer[], services: Services): boolean {
  const stamps = (items: readonly { url: string; updatedAt: number }[]): string =>
    String(items.map(({ url, updatedAt }) => `${url} ${updatedAt}`).sort());
  return (
    repo.local ||
    services.clock() - readAt > DAY ||
    (lastJobsOn(repo.name, services)[0]?.updatedAt ?? 0) >= readAt ||
    stamps(traces.filter(({ state, kind }) => state === "open" && kind !== "report")) !==
      stamps(open.filter((offer) => offer.repo === repo.name))
  );
}

/** Reads what became of our work in a repo. A dry run keeps nothing, so the real run starts from the same facts. */
export async function readLedger(repo: Candidate, demand: Demand): Promise<Ledger> {
  const { store, order, clock } = demand;
  const readAt = clock();
  const before = store.state.get<StoredLedger>(LEDGER_PREFIX + repo.name);
  const forge = repo.local ? undefined : await demand.hostedForge();
  const all = (await Promise.all([forge?.listOffers(repo) ?? [], demand.localForge.listOffers(repo)])).flat();
  const offers = catalogueOffers(all, demand)
    .sort((a, b) => b.createdAt - a.createdAt)
    .filter(({ state }, index) => index < MAX_TRACES || state === "open");

  if (forge)
    await markBotClosures(offers, before, (offer) => unlessRefused(forge.findCloser(repo, offer.number), demand));

  const hasNews = (offer: Offer): boolean => {
    if (isReport(offer) || offer.state === "merged") return false;
    const known = before?.traces.find(({ url }) => url === offer.url);
    // A closing comment goes only into prompts, and a dry run writes none.
    if (offer.state === "closed" && !offer.marker.retired)
      return !order.dryRun && (known?.state !== "closed" || known.updatedAt !== offer.updatedAt);
    return offer.updatedAt !== (known?.updatedAt ?? offer.createdAt);
  };
  const spoken = new Map<Offer, Comment | undefined>();
  for (const offer of forge ? offers.filter(hasNews).slice(0, MAX_THREADS) : []) {
    spoken.set(offer, forge && (await unlessRefused(lastWord(forge, repo, offer), demand)));
  }

  const ledger = updateLedger(before, { offers, spoken, now: readAt });
  const dashboard = findDashboard(all, repo.name);
  // Only a person ticks a box, so a new tick is an answer.
  const asked = readBoxes(dashboard, () => 0).next;
  if (dashboard && asked.some((task) => !before?.asked.includes(task)))
    ledger.heardAt = Math.max(ledger.heardAt, dashboard.updatedAt);
  const stored: StoredLedger = { ...ledger, repo, readAt, asked };
  if (!order.dryRun) store.state.set(LEDGER_PREFIX + repo.name, demand.outbound.redactData(stored));
  return ledger;
}

/** What a bot has closed, such as one that clears away stale work, has had no answer: it counts as retired. */
async function markBotClosures(
  offers: readonly Offer[],
  before: Ledger | undefined,
  findCloser: (offer: Offer) => Promise<string | undefined>,
): Promise<void> {
  const closed = offers.filter(({ state, marker }) => state === "closed" && !marker.retired);
  let asked = 0;
  for (const offer of closed.sort((a, b) => b.updatedAt - a.updatedAt)) {
    const known = before?.traces.find(({ url, endedAt }) => url === offer.url && endedAt === offer.closedAt);
    const isBots = known ? known.state === "retired" : asked++ < MAX_THREADS && isBot(await findCloser(offer));
    if (isBots) offer.marker.retired = true;
  }
}

function isBot(login: string | undefined): boolean {
  return /\[bot\]$|^(gitea|forgejo)-actions$/.test(login ?? "");
}

async function lastWord(forge: HostedForge, repo: Repo, item: Item): Promise<Comment | undefined> {
  return (await fromWriters(forge, repo, await forge.listComments(repo, item))).at(-1);
}

/** One thread that cannot be read leaves the rest of the ledger good. */
async function unlessRefused<Answer>(reading: Promise<Answer>, demand: Demand): Promise<Answer | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (reachOf(error) !== "job") throw error;
    demand.warn(error);
    return undefined;
  }
}

/** The comments of people with write access. Ours are told by their marker, since we may share the owner's login. */
export async function fromWriters(forge: HostedForge, repo: Repo, comments: readonly Comment[]): Promise<Comment[]> {
  const human = comments.filter(({ marker, author }) => !marker && !isBot(author));
  const writers = new Set<string>();
  for (const author of new Set(human.map((comment) => comment.author))) {
    if (await forge.mayWrite(repo, author)) writers.add(author);
  }
  return human.filter(({ author }) => writers.has(author));
}
