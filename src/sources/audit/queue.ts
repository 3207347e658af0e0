import { randomBytes } from "node:crypto";
import type { Store } from "../../store/store.ts";

const PREFIX = "audit:";

const DEFAULTS = {
  threshold: 9.5,
  maxIterations: 10,
  dimensions: ["completeness", "correctness", "tests", "security", "maintainability"],
};

export interface AuditRequest {
  /** `owner/name`, or the absolute path of a local repo. */
  repo: string;
  /** `path` is from the repo's root. With `text`, the spec is kept outside the repo and `path` only names it. */
  spec: { path: string; text?: string } | string;
  threshold?: number;
  maxIterations?: number;
  dimensions?: string[];
}

export interface QueuedAudit extends Required<AuditRequest> {
  id: string;
  spec: { path: string; text?: string };
}

/** Asking is approval. An audit of the same repo and spec that has not ended is kept, so asking twice queues one. */
export function queueAudit(store: Store, request: AuditRequest): { id: string } {
  const { repo, threshold = DEFAULTS.threshold, maxIterations = DEFAULTS.maxIterations } = request;
  const spec = typeof request.spec === "string" ? { path: request.spec } : request.spec;
  const id = randomBytes(4).toString("hex");
  const dimensions = request.dimensions ?? DEFAULTS.dimensions;
  store.state.set(PREFIX + id, { id, repo, spec, threshold, maxIterations, dimensions } satisfies QueuedAudit);
  return { id };
}
