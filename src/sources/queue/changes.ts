import { isDeepStrictEqual } from "node:util";
import { usageError } from "../../model/errors.ts";
import type { Store } from "../../store/store.ts";
import { ancestorsOf } from "./dependencies.ts";
import { unapprovable } from "./holds.ts";
import {
  deletePlan,
  findPlan,
  hasFailed,
  isFinished,
  listPlans,
  newPlanId,
  type Plan,
  savePlan,
  standingOf,
} from "./plans.ts";
import type { Terms } from "./terms.ts";

// What the owner does to the queue. Call each inside a transaction, so that a refusal leaves nothing behind.

export function addPlan(store: Store, plan: Pick<Plan, "repo" | "terms" | "priority" | "createdAt">): Plan {
  return savePlan(store, { ...plan, id: newPlanId(store), revision: 1, terms: resolved(store, plan.terms) });
}

export function editPlan(store: Store, plan: Plan, typed: Terms): Plan {
  const edited = revisePlan(store, plan, typed);
  ancestorsOf(store, edited);
  return edited;
}

/** Takes the approval back, unless nothing changes. The caller must look for a cycle. */
export function revisePlan(store: Store, plan: Plan, typed: Terms): Plan {
  const terms = resolved(store, typed);
  if (isDeepStrictEqual(terms, plan.terms)) return plan;
  if (isFinished(standingOf(store, plan)))
    throw usageError(`${plan.id} is done, so it cannot be edited`, `Add a plan with --after ${plan.id}.`);
  return withdraw(store, { ...plan, terms }, "The plan was edited.");
}

/** Takes the approval back, and with it any job that is under way. */
export function withdraw(store: Store, plan: Plan, reason: string): Plan {
  endPausedJob(store, plan, reason);
  return savePlan(store, { ...plan, revision: plan.revision + 1, approval: undefined });
}

export function approvePlan(store: Store, plan: Plan, { unlock, now }: { unlock: boolean; now: number }): Plan {
  const standing = standingOf(store, plan);
  if (isFinished(standing)) throw usageError(`${plan.id} is done already`, "");
  const fault = unapprovable(plan) ?? overdue(plan, now);
  if (fault) throw usageError(`${plan.id} cannot be approved`, fault);
  const approval = plan.approval ?? { after: standing.jobs.length, unlocked: false, fresh: false };
  return savePlan(store, { ...plan, approval: { ...approval, unlocked: approval.unlocked || unlock } });
}

export function retryPlan(store: Store, plan: Plan, { fresh, now }: { fresh: boolean; now: number }): Plan {
  const standing = standingOf(store, plan);
  const isQueuedAgain = standing.status === "approved" && standing.job !== undefined;
  if (!plan.approval || !(hasFailed(standing) || isQueuedAgain)) {
    const remedy = plan.approval || isFinished(standing) ? "" : `\`nightshift plan approve ${plan.id}\` queues it.`;
    throw usageError(`${plan.id} is ${standing.status}, and only a partial, blocked or failed plan is retried`, remedy);
  }
  const fault = overdue(plan, now);
  if (fault) throw usageError(`${plan.id} cannot be retried`, fault);
  return savePlan(store, { ...plan, approval: { ...plan.approval, after: standing.jobs.length, fresh } });
}

export function removePlan(store: Store, plan: Plan): void {
  const children = listPlans(store).filter(({ terms }) => terms.deps.includes(plan.id));
  const waiting = children.filter((child) => !isFinished(standingOf(store, child))).map(({ id }) => id);
  if (waiting.length > 0 && !plan.merged)
    throw usageError(`${waiting.join(", ")} must come after ${plan.id}`, "Remove or edit that first.");
  for (const child of children)
    savePlan(store, { ...child, terms: { ...child.terms, deps: child.terms.deps.filter((id) => id !== plan.id) } });
  endPausedJob(store, plan, "The plan was removed.");
  deletePlan(store, plan.id);
}

/** As it is stored: plain JSON, with the plans' own ids. */
function resolved(store: Store, terms: Terms): Terms {
  const deps = [...new Set(terms.deps.map((id) => findPlan(store, id).id))];
  return JSON.parse(JSON.stringify({ ...terms, deps }));
}

function overdue({ id, terms }: Plan, now: number): string | undefined {
  if (!terms.deadline || Date.parse(terms.deadline) > now) return undefined;
  return `Its deadline has passed. Set another with \`nightshift plan edit ${id} --deadline WHEN\`.`;
}

/** A running job sees the change itself, before its next step. */
function endPausedJob(store: Store, plan: Plan, reason: string): void {
  const { job } = standingOf(store, plan);
  if (job?.state === "parked" || job?.state === "waiting")
    store.journal.append(job.id, { type: "job-ended", outcome: "partial", reason });
}
