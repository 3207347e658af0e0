import type { RepoSettings } from "../../../config/schema.ts";
import type { Task } from "../../../config/task-schema.ts";
import type { JobSummary } from "../../../model/job.ts";
import { COST_TIERS } from "../../../model/task.ts";
import { formatDuration, HOUR } from "../../../model/time.ts";
import { count } from "../../../model/words.ts";
import type { PassedOver } from "../../source.ts";
import type { Trace } from "../attention/trace.ts";
import { type Candidate, isListed } from "../discover.ts";

// Each gives the reason against a task, or nothing.

export function staysLocal(task: Task): boolean {
  return task.output_mode === "issue" && (task.sensitive || task.names_people);
}

/** Local reports wait for nobody, so the caps do not count them. */
export function takesRoom(task: Task, { local }: { local: boolean }): boolean {
  return task.output_mode === "pr" ? !task.sensitive : !(local || staysLocal(task));
}

export function switchedOff(task: Task, settings: RepoSettings): string | undefined {
  const { enabled_categories, enabled_tasks, disabled_tasks, max_cost_tier } = settings;
  if (disabled_tasks.includes(task.id)) return "it is in disabled_tasks";
  if (enabled_tasks && !enabled_tasks.includes(task.id)) return "it is not in enabled_tasks";
  if (enabled_categories && !enabled_categories.includes(task.category))
    return "its category is not in enabled_categories";
  const tooDear = COST_TIERS.indexOf(task.cost_tier) > COST_TIERS.indexOf(max_cost_tier);
  return tooDear ? `it costs more than max_cost_tier (${max_cost_tier})` : undefined;
}

export function undeliverable(task: Task, repo: Candidate, settings: RepoSettings): string | undefined {
  if (!isListed(repo) || staysLocal(task)) return undefined;
  if (task.output_mode === "issue") return repo.takesIssues ? undefined : "the repo has issues turned off";
  if (!repo.canPush) return "the token may not push to the repo";
  if (!repo.takesPullRequests) return "the repo has pull requests turned off";
  const runsInCi = task.lifts === "workflows" && !settings.allow_workflow_changes;
  return runsInCi ? "it edits workflows, and allow_workflow_changes is off" : undefined;
}

/**
 * `runs` are the task's ended jobs on this repo, latest first, and `offered` is the last output that the forge has of it.
 * An error starts no cooldown, but errors in a row that cost tokens are spaced out more and more.
 */
export function coolingDown(
  task: Task,
  past: { runs: readonly JobSummary[]; offered?: Trace },
  now: number,
): PassedOver | undefined {
  const done = past.runs.findIndex(({ outcome }) => outcome !== "error");
  // A live issue is rewritten in place, so without the job its last change is the best sign of the last run.
  const { offered } = past;
  const isRewritten = done < 0 && offered?.kind !== "pr" && offered?.state === "open";
  const offeredAt = isRewritten ? offered.updatedAt : offered?.createdAt;
  const lastRun = Math.max(past.runs[done]?.updatedAt ?? -Infinity, offeredAt ?? -Infinity);
  const left = lastRun + task.cooldown_hours * HOUR - now;
  if (left > 0) return { reason: `its cooldown has ${formatDuration(left)} to go`, limit: "cooldowns" };

  const errors = past.runs.slice(0, done < 0 ? undefined : done).filter(({ tokens }) => tokens > 0);
  const wait = errors[0] && errors.length > 1 ? errors[0].updatedAt + 4 ** (errors.length - 2) * 2 * HOUR - now : 0;
  return wait > 0
    ? { reason: `it ended in ${count(errors.length, "error")} in a row, so it waits ${formatDuration(wait)}` }
    : undefined;
}
