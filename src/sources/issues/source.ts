import { watchedRepos } from "../../config/load.ts";
import { sameRepo } from "../../config/repo-name.ts";
import type { Job, JobSpec } from "../../model/job.ts";
import { TIER_TOKENS } from "../../model/task.ts";
import { SECOND } from "../../model/time.ts";
import type { Demand, Source, Supply } from "../source.ts";
import { showStatus } from "./labels.ts";
import { numberOf, taskOf } from "./memory.ts";
import { type Due, guarded, ISSUES, jobsOf, pollRepos } from "./poll.ts";
import { type IssueInput, issueRecipe } from "./recipe.ts";

/** Approved work has no size limit. A reply to the question that follows starts a new job. */
const JOB_TOKENS = 20_000_000;

export const issues: Source = {
  name: ISSUES,
  claim: "requested",
  open: openSupply,
  recipe: (job) => issueRecipe(job as Job<IssueInput>),
  pollMs: (config) => (watchedRepos(config).length > 0 ? config.interval * SECOND : undefined),
  disowns: ({ repo }, config) =>
    watchedRepos(config).some((name) => sameRepo(name, repo.name)) ? undefined : "The repo is no longer watched.",
};

function openSupply(demand: Demand): Supply {
  const { order, config, clock, store } = demand;
  const names = watchedRepos(config).filter((name) => !order.repo || sameRepo(order.repo, name));
  if (numberOf(order.task ?? "")) demand.passOver({ reason: "An issue is taken up again by a comment on it." });
  if (names.length === 0 || order.task !== undefined) return { next: async () => undefined };

  let queue: Due[] = [];
  let polledAt: number | undefined;
  const marked = new WeakSet<Due>();

  async function refresh(): Promise<void> {
    if (polledAt !== undefined && (order.dryRun || clock() - polledAt < (config.interval * SECOND) / 2)) return;
    queue = await pollRepos(demand, names, { thorough: polledAt === undefined && !order.polling });
    polledAt = clock();
    // Beside other repos, their reasons for an idle tick say more.
    const isAlone = order.repo !== undefined || config.repos.length + config.owners.length === 0;
    if (queue.length === 0 && isAlone) demand.passOver({ reason: "No labelled issue has news." });
  }

  async function showQueued(due: Due): Promise<void> {
    const { repo, issue, spends } = due;
    if (order.dryRun || !spends || marked.has(due)) return;
    marked.add(due);
    if (jobsOf(store.jobs.unfinished(), repo.name).get(issue.number)?.state === "running") return;
    await guarded(demand, async () => showStatus(await demand.hostedForge(), repo, issue, "queued"));
  }

  return {
    async next() {
      await refresh();
      for (const due of queue.filter(({ parked }) => !parked)) {
        const { repo, issue, spends, reason } = due;
        const task = taskOf(issue.number);
        const admission = spends ? await demand.admit() : undefined;
        if (admission && !admission.open) {
          demand.passOver({ repo: repo.name, task, reason: admission.reason });
          continue;
        }
        queue = queue.filter((other) => other !== due);
        // A less urgent job gives up its lane only when its step ends.
        const running = store.jobs.unfinished().filter(({ state }) => state === "running");
        if (running.length >= config.max_parallel) await showQueued(due);
        // Another order in this shift may have got there first.
        const job = jobsOf(store.jobs.unfinished(), repo.name).get(issue.number);
        if (!job) return { spec: specFor(due, demand), reason };
        if (job.state === "waiting") return { resume: job.id, reason };
      }
      return undefined;
    },
    async attend() {
      await refresh();
      for (const due of queue) await showQueued(due);
    },
  };
}

function specFor({ repo, issue }: Due, { config }: Demand): JobSpec<IssueInput> {
  return {
    source: ISSUES,
    repo,
    task: taskOf(issue.number),
    assumedTokens: TIER_TOKENS.medium.most,
    maxTokens: config.limits.job_tokens ?? JOB_TOKENS,
    input: { number: issue.number },
  };
}
