import type { Repo } from "../model/repo.ts";
import type { Check, ForgeKind } from "./dialect.ts";
import { unlessRefused } from "./failures.ts";
import type { Ci } from "./forge.ts";
import type { Session } from "./session.ts";
import { at } from "./shapes.ts";

/** Stands for the checks that the token may not read, so that the rest cannot add up to green. */
export const UNREADABLE: Check = { name: "", result: "unreadable", summary: "", url: null };

const FAILED = ["failure", "error", "timed_out", "startup_failure"];
const WAITING = ["pending", "action_required"];
const IDLE = ["skipped", "neutral"];
const MAX_SUMMARY = 2000;

interface RawStatus {
  context: string;
  state?: string;
  status?: string;
  description: string | null;
  target_url: string | null;
}

export async function readCi(session: Session, kind: ForgeKind, repo: Repo, ref: string): Promise<Ci> {
  // The combined state is of no use: it is `pending` when nothing ran.
  const route = "GET /repos/{owner}/{repo}/commits/{ref}/status";
  const [statuses, runs = []] = await Promise.all([
    unlessRefused(
      session.list.all<RawStatus>(route, { ...at(repo), ref }, { under: "statuses", poll: true }),
      403,
      404,
    ),
    kind.listCheckRuns?.(session, repo, ref),
  ]);
  const checks = [...(statuses?.map(toCheck) ?? [UNREADABLE]), ...runs].filter(({ result }) => !IDLE.includes(result));
  const failures = checks
    .filter(({ result }) => FAILED.includes(result))
    .map(({ name, summary, url }) => ({ name, summary: summary.slice(0, MAX_SUMMARY), url }));
  if (failures.length > 0) return { state: "red", failures };
  if (checks.some(({ result }) => WAITING.includes(result))) return { state: "pending", failures };
  const passed = checks.length > 0 && checks.every(({ result }) => result === "success");
  return { state: passed ? "green" : "unknown", failures };
}

function toCheck({ context, state, status, description, target_url }: RawStatus): Check {
  return { name: context, result: state ?? status ?? "", summary: description ?? "", url: target_url || null };
}
