import type { Ending } from "../../model/job.ts";
import { planAnswer } from "../../pipeline/answers.ts";
import { describeBounds } from "../../pipeline/develop.ts";
import type { Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { runCommands } from "../../pipeline/steps/commands.ts";
import { inspect } from "../../pipeline/steps/inspect.ts";
import { install } from "../../pipeline/steps/install.ts";
import { shellCommand } from "../../pipeline/steps/survey.ts";
import { type Course, changesSince, consult, record } from "./course.ts";
import { failedRuns, type Setback } from "./failures.ts";
import { MAX_MADE_PHASES, phasesPrompt } from "./prompts.ts";
import { setupFor } from "./proving.ts";
import { endingOf, isSetback, remember, untilSound } from "./rounds.ts";
import { type Phase, titleOf } from "./terms.ts";
import { verify } from "./verification.ts";

/** Runs the phases that are left. It gives an ending when one of them fails. */
export function* runPhases(course: Course): Recipe<Ending | undefined> {
  const inherited = yield* followDependencies(course);
  if (inherited) return endingOf(inherited);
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
    setup: course.setup,
    on: "head",
    keepAs: "command",
    registries: course.input.terms.lifts.includes("dependencies"),
  });
  const summary = `Ran \`${line}\``;
  yield* consult(course, { work: summary });
  const failure =
    failedRuns("Its command failed", runs, { isWork: true }) ??
    (yield* followDependencies(course)) ??
    (yield* verify(course, phase.verify));
  return failure ? yield* remember(course, failure) : { summary };
}

/** Installs what a command or a parent plan has added, so that the phases after it can use that. */
function* followDependencies(course: Course): Recipe<Setback | undefined> {
  const { baseline, bounds } = course;
  if (!bounds.lifted.includes("dependencies") || baseline.setup.install.length === 0) return undefined;
  const setup = setupFor(baseline.setup, { inspection: yield* inspect(baseline, bounds) });
  if (setup.tree === course.setup.tree) return undefined;
  const { ok, runs } = yield* install(setup);
  if (ok) course.setup = setup;
  return failedRuns("Its dependencies could not be installed", runs);
}
