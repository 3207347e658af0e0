import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import type { Context } from "../../shift/context.ts";
import { RISK_FLAGS } from "../../sources/queue/describe.ts";
import { heldBack, unapprovable } from "../../sources/queue/holds.ts";
import { hasFailed, type Standing } from "../../sources/queue/plans.ts";
import { written } from "../../sources/queue/terms.ts";

/** Why a plan is where it is. */
export function reasonFor({ plan, job, status }: Standing, context: Context): string | undefined {
  if (status === "pending") return unapprovable(plan);
  return status === "approved" ? heldBack(plan, context) : job?.reason;
}

export function nextStep(standing: Standing, context: Context): string {
  const { plan, status, job } = standing;
  const command = (name: string): string => `\`nightshift plan ${name} ${plan.id}\``;
  const reason = reasonFor(standing, context);
  if (status === "pending") return reason ?? `Approve it with ${command("approve")}.`;
  if (status === "approved")
    return reason ? `For now ${reason}.` : "It runs while you are away, or with `nightshift run --now --plans`.";
  if (hasFailed(standing)) return `See the work with ${command("inspect")}, and go on with ${command("retry")}.`;
  return status === "done" && job?.branch ? `Take it with ${command("merge")}.` : "";
}

export function riskLabel({ plan: { terms } }: Standing): string {
  return RISK_FLAGS[terms.risk] ? terms.risk.toUpperCase() : terms.risk;
}

/** A pull request, or a branch, or a local report. */
export function placeOf({ job }: Standing): string | undefined {
  return job?.url?.startsWith("file:") ? (job.branch ?? fileURLToPath(job.url)) : job?.url;
}

export function planJson(standing: Standing, context: Context): object {
  const { plan, status, job, jobs } = standing;
  return {
    id: plan.id,
    key: plan.imported?.key,
    repo: plan.repo,
    status,
    reason: reasonFor(standing, context),
    approved: plan.approval !== undefined,
    priority: plan.priority,
    createdAt: new Date(plan.createdAt).toISOString(),
    ...plan.terms,
    jobs: jobs.map(({ id }) => id),
    outcome: job?.outcome,
    branch: job?.branch,
    url: job?.url,
  };
}

export function describeHead(standing: Standing): string {
  const { plan, status, job } = standing;
  const flag = RISK_FLAGS[plan.terms.risk];
  const key = plan.imported ? ` (${plan.imported.key})` : "";
  return [
    `${plan.id}${key}: ${flag ? `[${flag}] ` : ""}${plan.terms.title}`,
    `${status}, ${plan.priority} priority, in ${plan.repo}`,
    job?.outcome && [`Job ${job.id}: ${job.outcome}`, placeOf(standing), job.reason].filter(Boolean).join("\n  "),
  ]
    .filter(Boolean)
    .join("\n");
}

export function describePlan(standing: Standing, context: Context): string {
  const { title: _, ...terms } = written(standing.plan.terms);
  return [describeHead(standing), stringify(terms, { lineWidth: 0 }).trim(), nextStep(standing, context)]
    .filter(Boolean)
    .join("\n\n");
}
