import { sameRepo } from "../../config/repo-name.ts";
import type { Job } from "../../model/job.ts";
import type { Repo } from "../../model/repo.ts";
import { TIER_TOKENS } from "../../model/task.ts";
import { count } from "../../model/words.ts";
import { discover, isAllowed } from "../catalogue/discover.ts";
import type { Demand, Source, Supply, Work } from "../source.ts";
import { nightBudget } from "./budget.ts";
import { BROKEN_OFF, DRAFT_PREFIX, draftRecipe, type Interview } from "./draft.ts";
import { heldBack } from "./holds.ts";
import { needsModel, type PlanInput } from "./input.ts";
import { activePlans, getPlan, listPlans, retire, SOURCE, type Standing, standingOf } from "./plans.ts";
import { planRecipe } from "./recipe.ts";
import { specFor } from "./spec.ts";

const NOT_ALLOWED = "The config no longer allows this repo.";

export const queue: Source = {
  name: SOURCE,
  claim: "approved",
  open: (demand) => (demand.order.task?.startsWith(DRAFT_PREFIX) ? draftSupply : planSupply)(demand),
  recipe: (job) =>
    job.task.startsWith(DRAFT_PREFIX) ? draftRecipe(job as Job<Interview>) : planRecipe(job as Job<PlanInput>),
  disowns({ repo, task }, config) {
    if (task.startsWith(DRAFT_PREFIX)) return BROKEN_OFF;
    return isAllowed(repo.name, config) ? undefined : NOT_ALLOWED;
  },
};

function planSupply(demand: Demand): Supply {
  const { store, order, config, clock } = demand;
  /** What this order has asked for: a plan, with the number of jobs that it had then. */
  const tried = new Set<string>();
  const planned = new Set<string>();

  async function workFor(standing: Standing): Promise<Work | undefined> {
    const { plan, job, jobs } = standing;
    const { id, terms } = plan;
    const waiting = job?.state === "waiting" ? job.id : undefined;
    const attempt = `${id} ${jobs.length}`;
    if ((standing.status !== "approved" && !waiting) || tried.has(attempt)) return undefined;
    const passOver = (reason: string): undefined => void demand.passOver({ repo: plan.repo, task: id, reason });
    const held = isAllowed(plan.repo, config) ? heldBack(plan, demand, planned) : NOT_ALLOWED;
    const reason = held ?? nightBudget(demand, clock(), waiting).spent(needsModel(terms));
    if (reason) return passOver(reason);

    const admission = await demand.admit();
    if (!admission.open) {
      const runsAnyway = order.now || admission.cause === "no-provider" || admission.cause === "tools";
      if (needsModel(terms) || !runsAnyway) return passOver(admission.reason);
    }
    tried.add(attempt);
    if (order.dryRun) planned.add(id);
    if (waiting) return { resume: waiting, reason: `${terms.title}: goes on` };
    const repo = await findRepo(plan.repo, demand);
    const grounds = `${plan.priority} priority, ${terms.risk}${job ? ", a retry" : ""}`;
    return repo && { spec: specFor(standing, repo, demand), reason: `${terms.title} (${grounds})` };
  }

  return {
    async next() {
      const plans = activePlans(store);
      if (plans.length === 0 && order.sources) demand.passOver({ reason: whyNone(demand) });
      for (const plan of plans) {
        if (order.repo && !sameRepo(order.repo, plan.repo)) continue;
        if (order.task && (!order.sources || order.task.toLowerCase() !== plan.id)) continue;
        const standing = standingOf(store, plan);
        const work = await workFor(standing);
        if (work) return work;
        if (!order.dryRun) retireIfOver(standing, demand);
      }
      return undefined;
    },
  };
}

/** It looks again inside the transaction, since the owner may have asked for a retry meanwhile. */
function retireIfOver({ plan, job, status }: Standing, { store }: Demand): void {
  if (job?.state !== "ended" || status === "approved") return;
  store.database.transaction(() => {
    const now = getPlan(store, plan.id);
    if (!now || standingOf(store, now).status !== "approved") retire(store, plan.id);
  });
}

function whyNone({ store }: Demand): string {
  const pending = listPlans(store).filter(({ approval }) => !approval).length;
  const hint = pending > 0 ? ` ${count(pending, "plan awaits", "plans await")} \`nightshift plan approve\`.` : "";
  return `No approved plan is left to run.${hint}`;
}

function draftSupply(demand: Demand): Supply {
  const task = demand.order.task ?? "";
  let isGiven = false;
  return {
    async next() {
      const input = isGiven ? undefined : demand.store.state.get<Interview>(task);
      if (!input || !(await demand.admit()).open) return undefined;
      isGiven = true;
      const repo = await findRepo(input.repo, demand);
      const tokens = { maxTokens: demand.config.plans.phase_tokens, assumedTokens: TIER_TOKENS.low.most };
      return repo && { spec: { source: SOURCE, repo, task, input, ...tokens }, reason: "the owner is drafting a plan" };
    },
  };
}

async function findRepo(wanted: string, demand: Demand): Promise<Repo | undefined> {
  const [found] = await discover({ ...demand, order: { ...demand.order, repo: wanted } });
  return found;
}
