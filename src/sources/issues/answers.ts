import * as z from "zod";
import { LIFTABLE_RULES, type LiftableRule } from "../../model/change.ts";
import { implementAnswer, planAnswer, sensitive } from "../../pipeline/answers.ts";

// Every field beyond the pipeline's plain answers is optional, and a malformed one reads as absent.

function optional<Schema extends z.ZodType>(schema: Schema, meaning: string) {
  return schema.optional().catch(undefined).describe(meaning);
}

const ticket = z.object({ title: z.string(), details: z.string().optional() });
export type Ticket = z.infer<typeof ticket>;

const defect = z.object({
  title: z.string(),
  description: z.string(),
  file: z.string(),
  quote: z.string().describe("The faulty code, exactly as the file has it."),
  type: z.enum(["bug", "documentation"]).optional().catch(undefined),
  sensitive,
});
export type Defect = z.infer<typeof defect>;

const defects = optional(z.array(defect), "Real defects that you met on the way, outside this issue. Usually none.");

export const issuePlanAnswer = planAnswer
  .extend({
    description: planAnswer.shape.description.describe("The spec; or, where nothing is to be built, your answer."),
    questions: optional(z.array(z.string()), "Only what the repo cannot tell you, and would change the plan."),
    type: optional(z.string(), "One of the type labels that are offered, if any are."),
    title: optional(z.string(), "The subject of the commit that this will become."),
    tickets: optional(z.array(ticket), "Work too large for one sitting, in order. Each is built in a fresh context."),
    lifts: optional(z.array(z.enum(LIFTABLE_RULES)), "The rules that the change cannot be made under."),
    after: optional(z.array(z.number()), "The numbers of the other changes under way that this one needs."),
    duplicate_of: optional(z.number(), "The open issue that this one repeats."),
    defects,
  })
  .refine(
    ({ steps, tickets = [], questions = [], description }) =>
      [...steps, ...tickets.map(({ title }) => title), ...questions, description].some((text) => text.trim()),
    "it has no plan, question or answer",
  );
export type IssuePlanAnswer = z.infer<typeof issuePlanAnswer>;

export const approvalAnswer = z.object({
  approved: optional(z.boolean(), "True only if the replies clearly approve the plan as it stands."),
});

export const buildAnswer = implementAnswer
  .extend({
    command: optional(z.string(), "For a bug: the shell command that runs your test, if the repo's checks do not."),
    reply: optional(z.string(), "For an open pull request: what you changed just now, or your answer."),
    defects,
  })
  .refine(({ summary, blocked, reply }) => [summary, blocked, reply].some((text) => text?.trim()), "it says nothing");
export type BuildAnswer = z.infer<typeof buildAnswer>;

export interface Plan {
  spec: string;
  title?: string;
  tickets: Ticket[];
  /** Whether each ticket gets a context of its own. Plain steps are built in one. */
  separate: boolean;
  lifts: LiftableRule[];
  sensitive?: boolean;
}
