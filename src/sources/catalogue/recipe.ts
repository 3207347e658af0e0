import type { Task } from "../../config/task-schema.ts";
import type { Job } from "../../model/job.ts";
import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import type { Recipe } from "../../pipeline/step.ts";
import type { Bounds } from "../../pipeline/steps/inspect.ts";
import { analysisRecipe, historyRecipe, tickOffRecipe } from "./analysis.ts";
import { changeRecipe } from "./changes/change.ts";
import { fixerRecipe } from "./changes/fixer.ts";

/** All that a catalogue job needs, fixed when it starts. */
export interface TaskInput {
  task: Task;
  /** The task's instructions and references, the repo's map and the probe's leads. */
  brief: string;
  /** Asked for with `--now`, which overrules the probe. */
  forced: boolean;
  rounds: number;
  bounds: Bounds;
  titlePrefix: string;
  /** How many changes to try, of which only the best is published. By default, one. */
  candidates?: number;
  /** No agent is asked: the task's issue only has its fixed findings ticked off. */
  ticksOffOnly?: boolean;
  /** What the pull request says that it was made for. By default, the task. */
  origin?: string;
}

/** The start of each of a task's prompts. `references` are the files' texts. */
export function briefFor(task: Task, seen: { references: string[]; map: string; evidence: string }): string {
  return paragraphs(
    `# Task: ${task.name}\n${task.instructions}`,
    ...seen.references.map((text) => quoted("reference", text)),
    quoted("repository-map", seen.map),
    seen.evidence && quoted("leads", seen.evidence),
  );
}

export function taskRecipe({ input, repo }: Job<TaskInput>): Recipe {
  const { builtin, output_mode } = input.task;
  if (input.ticksOffOnly) return tickOffRecipe(input.task);
  if (builtin === "fixer") return fixerRecipe(input);
  if (builtin) return historyRecipe(input.task, builtin);
  return output_mode === "pr" ? changeRecipe(input, repo) : analysisRecipe(input, repo);
}
