import * as z from "zod";
import type { Ending } from "../../model/job.ts";
import { implementAnswer } from "../../pipeline/answers.ts";
import { describeBounds } from "../../pipeline/develop.ts";
import { implementPrompt, paragraphs } from "../../pipeline/prompts.ts";
import type { Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { isStuck } from "../../report/gate/index.ts";
import { type Course, changesSince, consult, record } from "./course.ts";
import { blockedBy, describeFailures, type Round, type Setback, setback, whyGiveUp } from "./failures.ts";
import { HARD_STOPS, phaseGuidance } from "./prompts.ts";
import { headline } from "./terms.ts";

/** Limits after which a fresh context goes on. Where a budget set the limit, the guard stops that one. */
const HAND_OVER = ["context", "turns", "time", "tokens"];

/** `blocked` needs no summary beside it. */
const phaseAnswer = z.preprocess((value) => {
  const { blocked, summary = "The agent gave no reason." } = (value ?? {}) as Record<string, unknown>;
  return blocked ? { ...(value as object), summary, blocked: blocked === true ? summary : blocked } : value;
}, implementAnswer);

interface Rounds<Passed> {
  /** How often an agent may try. */
  attempts: number;
  /** A failure of the work as it stands, which the first attempt is to mend. */
  after?: Setback;
  check(summary: string): Recipe<Passed | Setback>;
}

export function isSetback(value: object): value is Setback {
  return "fingerprint" in value;
}

/** Has an agent work until the check passes, the attempts are used up, or trying again is hopeless. */
export function* untilSound<Passed extends object>(course: Course, rounds: Rounds<Passed>): Recipe<Passed | Setback> {
  let before: Round | undefined = rounds.after && { patch: "", failure: rounds.after };
  for (let attempt = 1; ; attempt++) {
    const work = yield* implement(course);
    if (isSetback(work)) return yield* remember(course, work);
    const result = yield* rounds.check(work.summary);
    if (!isSetback(result)) return result;
    yield* remember(course, result);
    if (result.outcome === "blocked") return result;
    const round = { patch: work.patch, failure: result };
    const hopeless = whyGiveUp(round, before, course.failures);
    if (hopeless) return { ...result, reason: `${result.reason} ${hopeless}.` };
    if (attempt >= rounds.attempts) return result;
    before = round;
  }
}

export function* remember(course: Course, failure: Setback): Recipe<Setback> {
  yield* record("failure", failure);
  course.failures.push(failure);
  return failure;
}

export function endingOf({ outcome, reason }: Setback, place = ""): Ending {
  return { outcome, reason: place + reason };
}

/** One attempt at the next phase, or at a repair when none is left, in as many contexts as it takes. */
function* implement(course: Course): Recipe<{ summary: string; patch: string } | Setback> {
  const { brief, baseline, bounds, phases, checkpoints } = course;
  const { head: first } = yield* changesSince();
  let earlier: { head: string; patch?: string; trouble?: string } = { head: first };
  for (;;) {
    const guidance = paragraphs(
      HARD_STOPS,
      phaseGuidance(phases, checkpoints),
      describeFailures(course.failures),
      earlier.trouble && `You take over from another context (${earlier.trouble}). Its edits are in the working tree.`,
    );
    const reply = yield* ask({
      step: "implement",
      prompt: implementPrompt({ brief, guidance, bounds: describeBounds(bounds, baseline) }),
      answer: phaseAnswer,
      access: "edit",
      setup: course.setup,
      provider: phases[checkpoints.length]?.agent,
    });
    const work = "trouble" in reply ? reply.trouble : headline(reply.answer.summary);
    yield* consult(course, { work });
    if (!("trouble" in reply)) {
      const { blocked, summary, sensitive } = reply.answer;
      course.sensitive ||= sensitive === true;
      return blocked ? blockedBy(blocked) : { summary, patch: (yield* changesSince(first)).patch };
    }
    if (!HAND_OVER.includes(reply.limit ?? "")) return setback("blocked", `The agent gave no valid answer: ${work}`);

    const { head, patch } = yield* changesSince(earlier.head);
    if (earlier.patch !== undefined && isStuck(earlier.patch, patch))
      return setback("partial", `${work}. A stuck loop: two contexts in a row were over 85% alike.`);
    earlier = { head, patch, trouble: work };
  }
}
