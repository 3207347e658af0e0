import * as z from "zod";
import type { Job, JournalEntry } from "../../model/job.ts";
import { planAnswer } from "../../pipeline/answers.ts";
import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import { finishedSteps } from "../../pipeline/replay.ts";
import type { Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { survey } from "../../pipeline/steps/survey.ts";
import { phasesFrom } from "./phases.ts";
import { MAX_MADE_PHASES } from "./prompts.ts";
import { RISKS } from "./terms.ts";

/** Starts both the task of an interview's job, and the key under which its request waits in the store. */
export const DRAFT_PREFIX = "draft-";
export const BROKEN_OFF = "The interview was broken off, so nobody would read the answer.";
export const MAX_QUESTIONS = 5;

/** Each turn of an interview is one short job, so that nothing holds the shift while the owner thinks. */
export interface Interview {
  repo: string;
  goal: string;
  answers: { question: string; answer: string }[];
  /** No more questions: the agent must propose. */
  isLast: boolean;
  agent?: string;
}

const optionalLines = (meaning: string) => z.array(z.string()).optional().catch(undefined).describe(meaning);

const draftAnswer = planAnswer.extend({
  steps: z.array(z.string()).describe("The phases, each a complete prompt for an agent. Empty while you still ask."),
  questions: optionalLines("What you must know from the owner first. Leave it out to propose."),
  title: z.string().optional().catch(undefined).describe("At most 60 characters."),
  risk: z
    .enum(RISKS)
    .optional()
    .catch(undefined)
    .describe("review: a person should read it closely. risky: it touches security, money or stored data."),
  risks: optionalLines("What could go wrong."),
  non_goals: optionalLines("What is to be left alone."),
  done: optionalLines("Shell commands, run offline at the repo's root, that all exit 0 only once the goal is met."),
});
export type Proposal = z.infer<typeof draftAnswer>;

export function* draftRecipe({ input }: Job<Interview>): Recipe {
  const { checks } = yield* survey();
  const prompt = paragraphs(
    `# The owner wants a plan for this\n${input.goal}`,
    "# This step: plan\nRead what you need and change nothing. Propose phases (as `steps`, as few as the work allows " +
      `and at most ${MAX_MADE_PHASES}), risks, non-goals and done-criteria, for the owner to edit and approve.`,
    checks.length > 0 && `The repo's own checks: ${checks.map(({ name }) => name).join("; ")}.`,
    ...input.answers.map(({ question, answer }) =>
      quoted("interview", `Q: ${question}\nA: ${answer || "(no answer)"}`),
    ),
    input.isLast
      ? "The interview is over. Propose the plan now, and list what you had to assume among the risks."
      : `Where the repo cannot tell you the scope or what done means, give up to ${MAX_QUESTIONS} \`questions\` ` +
          "first. The program puts them to the owner, and asks you again with the answers.",
  );
  const reply = yield* ask({ step: "plan", prompt, answer: draftAnswer, access: "read", provider: input.agent });
  return "trouble" in reply
    ? { outcome: "error", reason: `The agent gave no valid answer: ${reply.trouble}` }
    : { outcome: "answered" };
}

export function proposalIn(journal: readonly JournalEntry[]): Proposal | undefined {
  return (finishedSteps(journal).at(-1)?.result as { answer?: Proposal } | undefined)?.answer;
}

/** A proposal as a plan's terms, yet to be checked. The goal stays in the owner's own words. */
export function proposedTerms({ goal, answers }: Interview, proposal: Partial<Proposal> = {}): Record<string, unknown> {
  const filled = (lines: string[] = []): string[] => lines.filter((line) => line.trim());
  const interview = answers.filter(({ answer }) => answer).map(({ question, answer }) => `${question} ${answer}`);
  return {
    title: proposal.title,
    what: goal,
    notes: paragraphs(proposal.description, interview.join("\n")),
    files: filled(proposal.files),
    risk: proposal.risk,
    risks: filled(proposal.risks),
    non_goals: filled(proposal.non_goals),
    done: filled(proposal.done).map((command) => ({ command })),
    phases: proposal.steps && phasesFrom(proposal.steps, goal),
  };
}
