import { settingsFor } from "../../config/load.ts";
import { sameRepo } from "../../config/repo-name.ts";
import type { Item } from "../../forge/forge.ts";
import { mapFewAtOnce } from "../../forge/pace.ts";
import { NightshiftError, reachOf } from "../../model/errors.ts";
import type { JobSummary } from "../../model/job.ts";
import type { Repo } from "../../model/repo.ts";
import { SECOND } from "../../model/time.ts";
import type { Demand } from "../source.ts";
import { post } from "./comments.ts";
import { AGENT_LABEL, isOpenAndLabelled, showStatus } from "./labels.ts";
import { memoriesOf, numberOf, taskOf } from "./memory.ts";
import { readOutfit } from "./outfit.ts";
import { readThread, type Thread } from "./thread.ts";
import { type Act, decide, unanswered } from "./turn.ts";

export const ISSUES = "issues";

/** An issue that needs its job to start or go on. */
export interface Due {
  repo: Repo;
  issue: Item;
  /** Whether that takes a model. */
  spends: boolean;
  reason: string;
  /** Its job resumes by itself. */
  parked?: boolean;
}

const REASONS: Readonly<Record<Act, string>> = {
  warn: "It was edited after it was labelled.",
  decline: "Its type builds nothing.",
  resume: "It is approved again.",
  plan: "It needs a plan or an answer.",
  weigh: "Its plan has a reply.",
  build: "Its plan is approved.",
  update: "Its pull request has a comment.",
  rebase: "Its pull request must move to the newer base.",
  merge: "Its pull request is green.",
};
const FREE_ACTS: readonly Act[] = ["warn", "decline", "resume", "merge"];
/** A forge's times are whole seconds, so a second change within one does not show in a listing. */
const SETTLING_MS = 2 * SECOND;

/** The unfinished jobs of a repo's issues, by issue. */
export function jobsOf(unfinished: readonly JobSummary[], repo: string): Map<number, JobSummary> {
  const own = unfinished.filter((job) => job.source === ISSUES && sameRepo(job.repo, repo));
  return new Map(own.map((job) => [numberOf(job.task) ?? 0, job]));
}

function lastJob({ store }: Demand, repo: Repo, number: number): JobSummary | undefined {
  return store.jobs.list({ source: ISSUES, repo: repo.name, task: taskOf(number), limit: 1 })[0];
}

/** Whether an issue's last job left its pull request in review, so that another must record how that ends. */
export function leftInReview(job: JobSummary | undefined): boolean {
  return job?.source === ISSUES && (job.outcome === "pr" || job.outcome === "updated");
}

/** One repo's or issue's failure must not keep the others waiting. */
export async function guarded<Result>(demand: Demand, work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (reachOf(error) === "setup" || reachOf(error) === "usage") throw error;
    demand.warn(error);
    return undefined;
  }
}

/**
 * Lists each repo's labelled issues, and reads the threads of those that have changed. Every `pr_interval`, or when
 * `thorough`, it reads them all, since a listing shows nothing of their pull requests.
 */
export async function pollRepos(demand: Demand, names: string[], { thorough }: { thorough: boolean }): Promise<Due[]> {
  const { store, clock, config, order } = demand;
  const sinceSweep = clock() - (store.state.get<number>("issues-swept") ?? 0);
  const sweep = thorough || sinceSweep < 0 || sinceSweep >= config.pr_interval * SECOND;
  if (sweep && !thorough) store.state.set("issues-swept", clock());
  const forge = await demand.hostedForge();
  const unfinished = store.jobs.unfinished();
  const found = await mapFewAtOnce(names, (name) =>
    guarded(demand, async () => {
      const listed = await forge.listLabelledIssues({ name }, AGENT_LABEL);
      const known = [...memoriesOf(store.state, name).all().keys(), ...jobsOf(unfinished, name).keys()];
      if (listed.length + known.length === 0) return [];
      const repo = await findRepo(demand, name);
      const due: (Due | undefined)[] = [];
      for (const number of new Set([...listed.map((issue) => issue.number), ...known])) {
        const job = jobsOf(store.jobs.unfinished(), name).get(number);
        if (job?.state === "running") continue;
        const issue = listed.find((one) => one.number === number);
        if (issue) due.push(await guarded(demand, () => examine(demand, { repo, issue, job }, sweep)));
        else if (!order.dryRun) due.push(await guarded(demand, () => withdraw(demand, repo, number, job)));
      }
      return due;
    }),
  );
  return found
    .flat()
    .filter((due) => due !== undefined)
    .sort((a, b) => a.issue.createdAt - b.issue.createdAt || a.issue.number - b.issue.number);
}

async function findRepo({ hostedForge }: Demand, typed: string): Promise<Repo> {
  const { name, local, defaultBranch, cloneUrl, webUrl, isPrivate } = await (await hostedForge()).getRepo(typed);
  if (sameRepo(name, typed)) return { name, local, defaultBranch, cloneUrl, webUrl, isPrivate };
  const remedy = "Change its name under `per_repo` in the config.";
  throw new NightshiftError({ code: "renamed", reach: "job", cause: `${typed} is now called ${name}`, remedy });
}

async function examine(
  demand: Demand,
  { repo, issue, job }: { repo: Repo; issue: Item; job?: JobSummary },
  sweep: boolean,
): Promise<Due | undefined> {
  const { store, clock, order } = demand;
  if (job?.state === "parked") return { repo, issue, spends: true, reason: "", parked: true };
  const memories = memoriesOf(store.state, repo.name);
  const signature = JSON.stringify([issue.updatedAt, issue.labels, job?.updatedAt]);
  const { quiet: before } = memories.get(issue.number);
  const quiet = before?.signature === signature ? before : { signature, since: clock(), settled: false };
  if (quiet.settled && !sweep) return undefined;

  const settled = clock() - quiet.since >= SETTLING_MS;
  const thread = await readThread(demand, repo, issue);
  if (!job && (await holdIfStopped(demand, repo, thread))) return undefined;
  const turn = decide(thread);
  if (turn.act !== "rest" || (turn.outcome && (job || leftInReview(lastJob(demand, repo, issue.number))))) {
    memories.update(issue.number, { quiet: undefined });
    if (turn.act === "rest") return { repo, issue, spends: false, reason: turn.reason };
    readOutfit(demand, settingsFor(demand.config, repo.name));
    return { repo, issue, spends: !FREE_ACTS.includes(turn.act), reason: REASONS[turn.act] };
  }
  demand.passOver({ repo: repo.name, task: taskOf(issue.number), reason: turn.reason });
  if (order.dryRun) return undefined;
  await showStatus(await demand.hostedForge(), repo, issue, turn.status);
  if (!quiet.settled) memories.update(issue.number, { quiet: { ...quiet, settled } });
  return undefined;
}

/** A job that was stopped or broke off had no last word. This says it, and from then on the thread holds the issue. */
async function holdIfStopped(demand: Demand, repo: Repo, thread: Thread): Promise<boolean> {
  const { issue, said } = thread;
  const task = taskOf(issue.number);
  const job = lastJob(demand, repo, issue.number);
  const turn = decide(thread);
  if (thread.standing !== "wanted" || (turn.act === "rest" && turn.outcome)) return false;
  if (job?.outcome !== "blocked" && job?.outcome !== "error") return false;
  if (said.some(({ job: id, kind }) => id === job.id && ["stopped", "stuck", "unplanned"].includes(kind))) return false;
  const { heard = [] } = memoriesOf(demand.store.state, repo.name).get(issue.number);
  const endedAt = job.updatedAt - (job.updatedAt % SECOND);
  if (unanswered(thread).some(({ id, createdAt }) => createdAt >= endedAt && !heard.includes(id))) return false;
  if (demand.order.dryRun) return true;

  const cause =
    job.outcome === "error"
      ? `I met an error: see \`nightshift logs ${repo.name}#${issue.number}\`.`
      : "I was stopped.";
  const number = (said.at(-1)?.number ?? 0) + 1;
  const body = `${cause} Comment here to have me go on.`;
  await post(demand, { repo, task, id: job.id }, issue.number, { kind: "stopped", number, body, facts: {} });
  await showStatus(await demand.hostedForge(), repo, issue, "needs you");
  return true;
}

/** For an issue that has left the listing: its labels come off, and its job ends. */
async function withdraw(demand: Demand, repo: Repo, number: number, job?: JobSummary): Promise<Due | undefined> {
  const forge = await demand.hostedForge();
  const issue = await forge.getItem(repo, number);
  if (isOpenAndLabelled(issue)) return undefined;
  if (issue && (job?.state === "waiting" || leftInReview(lastJob(demand, repo, number))))
    return { repo, issue, spends: false, reason: "It is closed or unlabelled." };
  if (issue) await showStatus(forge, repo, issue);
  if (job && demand.store.jobs.get(job.id)?.updatedAt === job.updatedAt) {
    const reason = "The issue was closed, unlabelled or deleted.";
    demand.store.journal.append(job.id, { type: "job-ended", outcome: "no-changes", reason });
  }
  memoriesOf(demand.store.state, repo.name).forget(number);
  return undefined;
}
