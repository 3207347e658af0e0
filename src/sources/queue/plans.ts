import { usageError } from "../../model/errors.ts";
import type { JobSummary, Outcome } from "../../model/job.ts";
import type { Store } from "../../store/store.ts";
import { PRIORITIES, type Priority, type Terms } from "./terms.ts";

export const SOURCE = "queue";

const PLAN_PREFIX = "plan:";
/** Marks the plans that a tick must look at, so that it never reads the rest. */
const ACTIVE_PREFIX = "plan-active:";
const COUNTER_KEY = "plan-counter";

export interface Plan {
  /** Also the task of its jobs. */
  id: string;
  /** `owner/name`, or an absolute path. */
  repo: string;
  terms: Terms;
  priority: Priority;
  createdAt: number;
  /** Goes up with each edit. A job runs only while it has the plan's revision. */
  revision: number;
  /** Good for one job: the one that follows the first `after`. */
  approval?: { after: number; unlocked: boolean; fresh: boolean };
  merged?: boolean;
  /** Its id in a manifest, and a hash of the task as it was last imported. */
  imported?: { key: string; hash: string };
}

export const STATUSES = [
  "pending",
  "approved",
  "running",
  "waiting",
  "partial",
  "blocked",
  "failed",
  "done",
  "merged",
] as const;
export type Status = (typeof STATUSES)[number];

/** A plan with what its jobs say of it. */
export interface Standing {
  plan: Plan;
  status: Status;
  /** Oldest first. */
  jobs: JobSummary[];
  job?: JobSummary;
}

const STATUS_AFTER: Partial<Record<Outcome, Status>> = {
  pr: "done",
  branch: "done",
  report: "done",
  "no-changes": "done",
  "no-findings": "done",
  partial: "partial",
  blocked: "blocked",
};

export function standingOf(store: Store, plan: Plan): Standing {
  const jobs = store.jobs.list({ task: plan.id, source: SOURCE }).sort((a, b) => a.startedAt - b.startedAt);
  const job = jobs.at(-1);
  return { plan, jobs, job, status: statusOf(plan, jobs.length, job) };
}

function statusOf({ approval, merged }: Plan, jobs: number, job: JobSummary | undefined): Status {
  const ending = job?.state === "ended" ? (STATUS_AFTER[job.outcome ?? "error"] ?? "failed") : undefined;
  if (ending === "done") return merged ? "merged" : "done";
  if (!approval) return "pending";
  if (ending && jobs > approval.after) return ending;
  return !job || ending ? "approved" : job.state === "running" ? "running" : "waiting";
}

export function isDelivered(job: JobSummary | undefined): boolean {
  return job?.outcome !== undefined && STATUS_AFTER[job.outcome] === "done";
}

export function isFinished({ status }: Standing): boolean {
  return status === "done" || status === "merged";
}

export function hasFailed({ status }: Standing): boolean {
  return status === "partial" || status === "blocked" || status === "failed";
}

export function getPlan(store: Store, id: string): Plan | undefined {
  return store.state.get<Plan>(PLAN_PREFIX + id);
}

/** In the order in which they run: by priority, then age. */
export function listPlans(store: Store): Plan[] {
  return inOrder(store.state.list<Plan>(PLAN_PREFIX).map(({ value }) => value));
}

export function allStandings(store: Store): Standing[] {
  return listPlans(store).map((plan) => standingOf(store, plan));
}

/** Those that were approved and have not been seen to end, in the order in which they run. */
export function activePlans(store: Store): Plan[] {
  return inOrder(store.state.list<string>(ACTIVE_PREFIX).flatMap(({ value }) => getPlan(store, value) ?? []));
}

function inOrder(plans: Plan[]): Plan[] {
  const rank = ({ priority }: Plan): number => PRIORITIES.indexOf(priority);
  return plans.sort((a, b) => rank(a) - rank(b) || a.id.localeCompare(b.id, "en", { numeric: true }));
}

/** By its id, or by its id in a manifest. */
export function findPlan(store: Store, typed: string): Plan {
  const own = getPlan(store, typed.trim().toLowerCase());
  const [plan, ...others] = own ? [own] : listPlans(store).filter(({ imported }) => sameKey(imported?.key, typed));
  if (!plan) throw usageError(`There is no plan "${typed}"`, "`nightshift plan list` shows the ids.");
  if (others.length === 0) return plan;
  const ids = [plan, ...others].map(({ id }) => id).join(", ");
  throw usageError(`"${typed}" is the id of a task in several manifests`, `Name one of ${ids}.`);
}

/** YAML reads `007` as 7, and `"007"` as it stands. */
export function sameKey(one: string | undefined, other: string): boolean {
  const plain = (key: string): string =>
    key
      .trim()
      .toLowerCase()
      .replace(/^0+(?=\d+$)/, "");
  return one !== undefined && plain(one) === plain(other);
}

/** Ids are never used twice, since jobs outlive their plan. */
export function newPlanId(store: Store): string {
  const number = (store.state.get<number>(COUNTER_KEY) ?? 0) + 1;
  store.state.set(COUNTER_KEY, number);
  return `plan-${number}`;
}

export function savePlan(store: Store, plan: Plan): Plan {
  store.state.set(PLAN_PREFIX + plan.id, plan);
  if (plan.approval) store.state.set(ACTIVE_PREFIX + plan.id, plan.id);
  else retire(store, plan.id);
  return plan;
}

export function retire(store: Store, id: string): void {
  store.state.remove(ACTIVE_PREFIX + id);
}

export function deletePlan(store: Store, id: string): void {
  store.state.remove(PLAN_PREFIX + id);
  retire(store, id);
}
