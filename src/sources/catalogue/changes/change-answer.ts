import * as z from "zod";
import { METRIC_AIMS, type Metric, type Task } from "../../../config/task-schema.ts";
import { implementAnswer, planAnswer } from "../../../pipeline/answers.ts";
import { claims } from "../findings/claim.ts";

const ONLY_IF_ASKED = "Only where the prompt asks for it.";

const findings = claims.optional().catch(undefined).describe(ONLY_IF_ASKED);

export const taskPlanAnswer = planAnswer.extend({ findings });

/** The implement step's answer, with what a task's proof, updates or report need. */
export const changeAnswer = implementAnswer.extend({
  command: z.string().optional().catch(undefined).describe(ONLY_IF_ASKED),
  metric: z.enum(METRIC_AIMS).optional().catch(undefined).describe(ONLY_IF_ASKED),
  update: z.array(z.string()).optional().catch(undefined).describe(ONLY_IF_ASKED),
  findings,
});
export type ChangeAnswer = z.infer<typeof changeAnswer>;

/** The task's own metric outranks the agent's. */
export function metricOf(task: Task, answer: ChangeAnswer | undefined): Partial<Metric> {
  return task.metric ?? { command: answer?.command, better: answer?.metric };
}
