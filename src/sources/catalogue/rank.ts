import type { Task } from "../../config/task-schema.ts";
import { COST_TIERS } from "../../model/task.ts";

export function byCost(a: Task, b: Task): number {
  return COST_TIERS.indexOf(a.cost_tier) - COST_TIERS.indexOf(b.cost_tier);
}

/** Cheapest first; then the one that has waited longest on this repo, and general tasks before special ones. */
export function rankTasks(tasks: readonly Task[], lastRun: (task: Task) => number): Task[] {
  const conditions = ({ applies }: Task): number => Object.keys(applies).length;
  return tasks.toSorted((a, b) => byCost(a, b) || lastRun(a) - lastRun(b) || conditions(a) - conditions(b));
}
