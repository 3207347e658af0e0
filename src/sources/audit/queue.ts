import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import { sameRepo } from "../../config/repo-name.ts";
import type { JobSummary } from "../../model/job.ts";
import type { Store } from "../../store/store.ts";

const PREFIX = "audit:";

export const AUDIT_DEFAULTS = {
  threshold: 9.5,
  maxIterations: 10,
  dimensions: ["completeness", "correctness", "tests", "security", "maintainability"],
};

/** `path` is from the repo's root. With `text`, that is the spec, whether or not the repo has the path. */
export interface Spec {
  path: string;
  text?: string;
}

export interface AuditRequest {
  /** `owner/name`, or the absolute path of a local repo. */
  repo: string;
  spec: Spec | string;
  threshold?: number;
  maxIterations?: number;
  dimensions?: string[];
}

export interface Audit extends Required<AuditRequest> {
  /** Also the task of its job. */
  id: string;
  spec: Spec;
  /** Its turn in the queue. */
  place: number;
}

export interface QueuedAudit extends Audit {
  /** Once it has started. */
  job?: JobSummary;
}

/** Asking is approval. Asking again for the same repo and spec changes the waiting audit, and leaves a started one be. */
export function queueAudit(store: Store, request: AuditRequest): Pick<QueuedAudit, "id" | "job"> {
  const { repo, threshold = AUDIT_DEFAULTS.threshold, maxIterations = AUDIT_DEFAULTS.maxIterations } = request;
  const given = typeof request.spec === "string" ? { path: request.spec } : request.spec;
  const spec = { ...given, path: posix.normalize(given.path) };
  const dimensions = [...new Set(request.dimensions?.length ? request.dimensions : AUDIT_DEFAULTS.dimensions)];
  return store.database.transaction(() => {
    const open = openAudits(store);
    const same = open.find((audit) => sameRepo(audit.repo, repo) && audit.spec.path === spec.path);
    if (same?.job) return same;
    const id = same?.id ?? `audit-${randomBytes(3).toString("hex")}`;
    const place = same?.place ?? (open.at(-1)?.place ?? 0) + 1;
    store.state.set(PREFIX + id, { id, place, repo, spec, threshold, maxIterations, dimensions } satisfies Audit);
    return { id };
  });
}

/** Those that wait or are under way, oldest first. */
export function openAudits(store: Store): QueuedAudit[] {
  return storedAudits(store).filter(({ job }) => job?.state !== "ended");
}

export function removeAudit(store: Store, id: string): void {
  store.state.remove(PREFIX + id);
}

/** An audit stays here until its job has ended, so that a kill can neither lose it nor start it twice. */
export function forgetEndedAudits(store: Store): void {
  for (const { id, job } of storedAudits(store)) if (job?.state === "ended") removeAudit(store, id);
}

function storedAudits(store: Store): QueuedAudit[] {
  return store.state
    .list<Audit>(PREFIX)
    .map(({ value }) => ({ ...value, job: store.jobs.list({ task: value.id, limit: 1 })[0] }))
    .sort((a, b) => a.place - b.place);
}
