import type { Ending } from "../../model/job.ts";
import { planAnswer } from "../../pipeline/answers.ts";
import { describeBounds } from "../../pipeline/develop.ts";
import type { Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { runCommands } from "../../pipeline/steps/commands.ts";
import { shellCommand } from "../../pipeline/steps/survey.ts";
import { type Course, changesSince, consult, record } from "./course.ts";
import { failedRuns, type Setback } from "./failures.ts";
import { MAX_MADE_PHASES, phasesPrompt } from "./prompts.ts";
import { endingOf, isSetback, remember, untilSound } from "./rounds.ts";
import { type Phase, titleOf } from "./terms.ts";
import { verify } from "./verification.ts";

/** Runs the phases that are left. It gives an ending when one of them fails. */
export function* runPhases(course: Course): Recipe<Ending | undefined> {
  if (course.phases.length === 0) yield* makePhases(course);
  for (const phase of course.phases.slice(course.checkpoints.length)) {
    const place = `Phase ${course.checkpoints.length + 1} of ${course.phases.length}`;
    yield* record("phase-started", phase);
    const result = phase.run ? yield* commandPhase(course, phase, phase.run) : yield* agentPhase(course, phase);
    if (isSetback(result)) return endingOf(result, `${place}: `);

    const { head } = yield* changesSince();
    const checkpoint = { phase, summary: result.summary, commits: { job: course.job, origin: course.origin, head } };
    yield* record("phase-done", checkpoint);
    course.checkpoints.push(checkpoint);
    course.checkpoint = head;
    yield* consult(course, { note: `${place}: ${titleOf(phase)}` });
  }
  return undefined;
}

/** The plan step's steps. Without any, the whole goal is one phase. */
export function phasesFrom(steps: readonly string[], goal: string): Phase[] {
  const given = steps.map((step) => step.trim()).filter(Boolean);
  const prompts = [...given.slice(0, MAX_MADE_PHASES - 1), given.slice(MAX_MADE_PHASES - 1).join("\n")].filter(Boolean);
  return (prompts.length > 0 ? prompts : [goal]).map((prompt) => ({ prompt }));
}

function* makePhases(course: Course): Recipe<void> {
  const { brief, bounds, baseline, input } = course;
  const prompt = phasesPrompt(brief, describeBounds(bounds, baseline));
  const { answer } = yield* ask({ step: "plan", prompt, answer: planAnswer, access: "read", setup: baseline.setup });
  course.sensitive ||= answer?.sensitive === true;
  course.phases = phasesFrom(answer?.steps ?? [], input.terms.what);
  yield* record("phases", { phases: course.phases });
}

function agentPhase(course: Course, phase: Phase): Recipe<{ summary: string } | Setback> {
  return untilSound(course, {
    attempts: course.input.rounds,
    *check(summary) {
      return (yield* verify(course, phase.verify)) ?? { summary };
    },
  });
}

function* commandPhase(course: Course, phase: Phase, line: string): Recipe<{ summary: string } | Setback> {
  const runs = yield* runCommands({
    name: "command",
    commands: [shellCommand(line)],
    setup: course.baseline.setup,
    on: "head",
    keepAs: "command",
    registries: course.input.terms.lifts.includes("dependencies"),
  });
  const summary = `Ran \`${line}\``;
  yield* consult(course, { work: summary });
  const failure = failedRuns("Its command failed", runs, { isWork: true }) ?? (yield* verify(course, phase.verify));
  return failure ? yield* remember(course, failure) : { summary };
}
