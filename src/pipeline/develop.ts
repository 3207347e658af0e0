import type { z } from "zod";
import type { Ending } from "../model/job.ts";
import { count } from "../model/words.ts";
import { type ImplementAnswer, implementAnswer, type ReviewAnswer, reviewAnswer } from "./answers.ts";
import { implementPrompt, paragraphs, reviewPrompt } from "./prompts.ts";
import { type Baseline, green, type Proof, prove } from "./proof.ts";
import type { Recipe } from "./step.ts";
import { ask, type Question } from "./steps/ask.ts";
import { type Bounds, type Inspection, inspect } from "./steps/inspect.ts";

/** A reason is printed and sent. The journal keeps the whole verdict. */
const MAX_REASON_LENGTH = 2000;

/** A change that has passed the rules and the checks. */
export interface Vetted {
  inspection: Inspection;
  proof: Proof;
}

/** Why a change was turned back, with what an agent needs to mend it. */
export interface Rejection {
  ending: Ending;
  feedback?: string;
}

export interface Assignment<Answer extends ImplementAnswer = ImplementAnswer> {
  /** The start of every prompt: what is wanted. */
  brief: string;
  /** The plan, or what stands in for it. */
  guidance: string;
  baseline: Baseline;
  bounds: Bounds;
  rounds: number;
  /** The implement step's answer, where the source wants further fields. */
  answer?: z.ZodType<Answer>;
  agent?: Pick<Question<Answer>, "mounts" | "plugins" | "limits" | "provider">;
  /** What the program adds to the agent's work before the rules see it, such as a lockfile. */
  complete?(answer: Answer | undefined): Recipe<Rejection | undefined>;
  /** The source's own proof, after the checks and before the review. `shown` is Markdown for the pull request. */
  prove?(answer: Answer | undefined, vetted: Vetted): Recipe<Rejection | { shown: string }>;
}

export interface Developed<Answer = ImplementAnswer> extends Vetted {
  answer?: Answer;
  review: ReviewAnswer;
  shown?: string;
  rounds: number;
  /** Some answer said that this must not be made public. */
  sensitive: boolean;
}

/** Implement, rules, checks and a review in a fresh context, until all pass or the rounds are used up. */
export function* develop<Answer extends ImplementAnswer>(
  assignment: Assignment<Answer>,
): Recipe<Developed<Answer> | Rejection> {
  const { brief, guidance, baseline, bounds, agent } = assignment;
  const schema = assignment.answer ?? (implementAnswer as unknown as z.ZodType<Answer>);
  let last: Rejection | undefined;
  let sensitive = false;
  let hasWarned = false;

  for (let round = 1; round <= assignment.rounds; round++) {
    const prompt = implementPrompt({
      brief,
      guidance,
      bounds: describeBounds(bounds, baseline),
      feedback: last?.feedback,
    });
    const reply = yield* ask({
      ...agent,
      step: "implement",
      prompt,
      answer: schema,
      access: "edit",
      setup: baseline.setup,
    });
    const { answer } = reply;
    if ("limit" in reply && reply.limit) return { ending: { outcome: "error", reason: reply.trouble } };
    if (answer?.blocked) return { ending: { outcome: "blocked", reason: answer.blocked } };
    sensitive ||= answer?.sensitive === true;
    const leftOut =
      "ignored" in reply &&
      `Left out of the change, since .gitignore hides them or the checks write them: ${reply.ignored?.join(", ")}.`;
    if (leftOut && !hasWarned && round < assignment.rounds) {
      hasWarned = true;
      last = { ending: { outcome: "no-changes", reason: leftOut }, feedback: `${leftOut} It must work without them.` };
      continue;
    }

    const vetted = (assignment.complete && (yield* assignment.complete(answer))) ?? (yield* vet(baseline, bounds));
    if ("ending" in vetted) {
      const { outcome } = vetted.ending;
      if (outcome === "no-changes" && "trouble" in reply)
        return { ending: { outcome: "error", reason: `The agent gave no answer: ${reply.trouble}` } };
      if (outcome === "no-changes") return last ?? vetted;
      if (outcome === "refused" && last?.ending.outcome === "refused") return vetted;
      last = vetted;
      continue;
    }
    const own = assignment.prove ? yield* assignment.prove(answer, vetted) : undefined;
    if (own && "ending" in own) {
      last = own;
      continue;
    }

    const review = yield* reviewChange(
      assignment,
      paragraphs(describeChecks(vetted.proof), leftOut, own?.shown),
      answer?.summary,
    );
    sensitive ||= review.sensitive === true;
    if (review.passed) return { ...vetted, answer, review, shown: own?.shown, rounds: round, sensitive };
    const feedback =
      paragraphs(review.feedback, review.issues.map((issue) => `- ${issue}`).join("\n")) || "The review failed.";
    const reason = `After ${count(round, "round")}: ${feedback.slice(0, MAX_REASON_LENGTH)}`;
    last = { ending: { outcome: "review-failed", reason }, feedback };
  }
  return last ?? { ending: { outcome: "no-changes" } };
}

/** The rules come first, so that nothing runs from a change that could never be published. */
export function* vet(baseline: Baseline, bounds: Bounds): Recipe<Vetted | Rejection> {
  const inspection = yield* inspect(baseline, bounds);
  if (inspection.fileCount === 0) return { ending: { outcome: "no-changes", reason: "Nothing was changed." } };
  if (inspection.violations.length > 0) {
    const messages = inspection.violations.map(({ message }) => message);
    return { ending: { outcome: "refused", reason: messages.slice(0, 3).join(" ") }, feedback: messages.join("\n") };
  }
  const proof = yield* prove(baseline, inspection);
  const broken = proof.results.filter(({ verdict }) => verdict === "broken");
  if (broken.length === 0) return { inspection, proof };
  const reason = `The change breaks ${broken.map(({ check }) => check.name).join(", ")}.`;
  const outputs = broken.map(({ check, onChange }) => `$ ${check.name}\n${onChange.at(-1)?.tail}`);
  const pinned = inspection.pinned.length > 0 && `Checks ignore your edits to ${inspection.pinned.join(", ")}.`;
  return { ending: { outcome: "checks-failed", reason }, feedback: paragraphs(reason, pinned, ...outputs) };
}

/** Anything but a whole, well-formed verdict is a failed review. */
export function* reviewChange(
  { brief, baseline, agent }: Pick<Assignment, "brief" | "baseline" | "agent">,
  checks: string,
  summary = "(none given)",
): Recipe<ReviewAnswer> {
  const reply = yield* ask({
    ...agent,
    step: "review",
    prompt: async (context) => reviewPrompt({ brief, summary, checks, diff: await (await context.workspace()).diff() }),
    answer: reviewAnswer,
    access: "read",
    setup: baseline.setup,
  });
  return "trouble" in reply
    ? { passed: false, feedback: `The reviewer gave no readable verdict: ${reply.trouble}`, issues: [] }
    : reply.answer;
}

export function describeChecks({ results }: Proof): string {
  return (
    results.map(({ check, verdict }) => `${check.name}: ${verdict}`).join("\n") || "The repo has no runnable check."
  );
}

const FORBIDDEN = {
  reformatting: "reformat for its own sake",
  dependencies: "change dependencies or lockfiles",
  workflows: "edit CI files",
  "agent-config": "edit agent or git-hook config",
  tests: "delete, skip or weaken tests",
  binaries: "leave binaries or build output",
} as const;

/** Tells the agent what the program will enforce, which saves a round. */
export function describeBounds({ maxLines, lifted }: Bounds, { checks, baseRuns, setup }: Baseline): string {
  const isKept = (rule: string): boolean => !lifted.some((name) => name === rule);
  const forbidden = Object.entries(FORBIDDEN).flatMap(([rule, words]) => (isKept(rule) ? words : []));
  const size = isKept("size") ? `Stay within ${maxLines} changed lines. ` : "";
  const listed = baseRuns.map((run) => `${run.name}${green(run) ? "" : " (already failing)"}`);
  const willRun = checks.length > 0 ? ` These checks will run: ${listed.join("; ")}.` : "";
  // Not put on the agent's own PATH, where a repo's `git` or `node` would be started with the model's credential.
  const tools = setup.env.PATH ? ` The repo's installed tools are found with PATH="${setup.env.PATH}".` : "";
  return `${size}Do not ${forbidden.join(", or ")}.${willRun}${tools}`;
}
