import type { Store } from "../../store/store.ts";
import { hashOf } from "../queue/manifest.ts";
import { isDelivered } from "../queue/plans.ts";
import { type AuditRequest, queueAudit } from "./queue.ts";

/** Queues a manifest's audit loop, unless the same one was imported before and has been delivered. */
export function importAudit(store: Store, request: AuditRequest): { id: string; action: "queued" | "skipped" } {
  const key = `imported-audit:${hashOf(request)}`;
  const earlier = store.state.get<string>(key);
  const [job] = earlier ? store.jobs.list({ task: earlier, limit: 1 }) : [];
  if (earlier && isDelivered(job)) return { id: earlier, action: "skipped" };
  const { id } = queueAudit(store, request);
  store.state.set(key, id);
  return { id, action: "queued" };
}
