import { settingsFor } from "../../config/load.ts";
import { sameRepo } from "../../config/repo-name.ts";
import type { JobSpec } from "../../model/job.ts";
import type { Repo } from "../../model/repo.ts";
import { TIER_TOKENS } from "../../model/task.ts";
import { finishedSteps } from "../../pipeline/replay.ts";
import type { Services } from "../../pipeline/step.ts";
import type { Store } from "../../store/store.ts";
import { planTokens } from "./budget.ts";
import { ancestorsOf } from "./dependencies.ts";
import { needsModel, type Parent, type PlanInput } from "./input.ts";
import { SOURCE, type Standing, standingOf } from "./plans.ts";
import { currentProgress } from "./progress.ts";
import { MAX_TASK_MINUTES } from "./terms.ts";

/** The job that carries out an approved plan, from where its last job stopped. */
export function specFor(standing: Standing, repo: Repo, { store, config }: Services): JobSpec<PlanInput> {
  const { id, revision, imported } = standing.plan;
  const most = imported ? Math.min(config.plans.plan_minutes, MAX_TASK_MINUTES) : undefined;
  const terms = { ...standing.plan.terms, minutes: standing.plan.terms.minutes ?? most };
  const settings = settingsFor(config, repo.name);
  // A plan in another repo only goes first.
  const ancestors = ancestorsOf(store, standing.plan)
    .filter((plan) => sameRepo(plan.repo, standing.plan.repo) && !plan.merged)
    .map((plan) => standingOf(store, plan));
  const progress = currentProgress(store, standing);
  const prompts = progress.phases.slice(progress.checkpoints.length).filter(({ prompt }) => prompt).length;
  const maxTokens = needsModel(terms) ? planTokens(terms, config) : 0;
  return {
    source: SOURCE,
    repo,
    task: id,
    maxTokens,
    assumedTokens: Math.min(maxTokens, Math.max(1, prompts) * TIER_TOKENS.medium.most),
    input: {
      revision,
      terms,
      // What was kept off the forge must not reach it inside a later plan's branch.
      progress: {
        ...progress,
        sensitive: progress.sensitive || ancestors.some(({ job }) => job?.outcome === "report"),
      },
      parents: ancestors.flatMap((ancestor) => resultOf(ancestor, store)),
      earlier: standing.jobs.map((job) => job.id),
      lifted: [...new Set([...terms.lifts, ...ancestors.flatMap(({ plan }) => plan.terms.lifts)])],
      rounds: settings.max_review_iterations,
      titlePrefix: settings.title_prefix,
    },
  };
}

function resultOf({ plan, job, status }: Standing, store: Store): Parent[] {
  if (!job || status !== "done" || job.outcome === "no-changes") return [];
  const head = finishedSteps(store.journal.of(job.id)).findLast((step) => step.position)?.position?.head;
  const { title, risk } = plan.terms;
  const after = ancestorsOf(store, plan).map(({ id }) => id);
  return head ? [{ id: plan.id, title, risk, after, job: job.id, head, branch: job.branch }] : [];
}
