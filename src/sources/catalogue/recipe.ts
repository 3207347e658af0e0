import type { Task } from "../../config/task-schema.ts";
import type { Job } from "../../model/job.ts";
import type { Recipe } from "../../pipeline/step.ts";
import type { Bounds } from "../../pipeline/steps/inspect.ts";
import { analysisRecipe, historyRecipe } from "./analysis.ts";
import { changeRecipe, fixerRecipe } from "./change.ts";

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
}

export function taskRecipe({ input, repo }: Job<TaskInput>): Recipe {
  const { builtin, output_mode } = input.task;
  if (builtin === "fixer") return fixerRecipe(input);
  if (builtin) return historyRecipe(input.task, builtin);
  return output_mode === "pr" ? changeRecipe(input) : analysisRecipe(input, repo);
}
