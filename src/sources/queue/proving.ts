import { posix } from "node:path";
import { describeChecks, reviewChange, type Vetted, vet } from "../../pipeline/develop.ts";
import { scriptsCalledBy } from "../../pipeline/projects/pin.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import type { Recipe } from "../../pipeline/step.ts";
import type { Run } from "../../pipeline/steps/execute.ts";
import { runCriteria } from "../../pipeline/steps/gate.ts";
import type { Setup } from "../../pipeline/steps/install.ts";
import { type Course, changesSince, consult } from "./course.ts";
import { type Passed, wordsOf } from "./describe.ts";
import { failedRuns, type Setback, setback } from "./failures.ts";
import { needsModel } from "./input.ts";
import { isSetback } from "./rounds.ts";

const RED_GATE = "The gate is red";
const CHECK_SCRIPT = /(^|[-_.])(check|verify|test|lint|accept|smoke|ci\b)/i;

/** `vetted` is absent when the plan changed nothing. */
export type Proven = Passed & { vetted?: Vetted };

/** All that stands between the work and its delivery. */
export function* examine(course: Course): Recipe<Proven | Setback> {
  const { baseline, bounds, brief, input } = course;
  const vetted = yield* vet(baseline, bounds);
  const rejection = "ending" in vetted && vetted.ending.outcome !== "no-changes" ? vetted : undefined;
  const rejected = rejection && setback(rejection.ending.outcome, rejection.ending.reason ?? "", rejection.feedback);
  if (rejected?.outcome === "refused")
    return { ...rejected, reason: `${rejected.reason} The owner can lift any rule but that on secrets, with --lift.` };

  const passed = yield* passGate(course, "ending" in vetted ? course.setup : setupFor(baseline.setup, vetted));
  if (isSetback(passed)) return { ...passed, detail: paragraphs(passed.detail, rejected?.detail) };
  if (rejected) return rejected;
  if ("ending" in vetted || !passed.own.patch) return passed;
  const edited = redefinitions(course, vetted, passed).join(", ");
  if (edited)
    return setback(
      "refused",
      `The change edits ${edited}, which defines a done-criterion. Undo that, unless the owner names the file in the plan or gives --lift tests.`,
    );
  if (!needsModel(input.terms)) return { ...passed, vetted };

  const checks = paragraphs(describeChecks(vetted.proof), passed.verdict.proven.join("\n"));
  const review = yield* reviewChange({ brief, baseline }, checks, wordsOf(course));
  course.sensitive ||= review.sensitive === true;
  if (review.passed) return { ...passed, vetted };
  const issues = review.issues.map((issue) => `- ${issue}`).join("\n");
  return setback("review-failed", `The review failed: ${review.feedback || issues || "no reason was given."}`, issues);
}

/** With the change's own dependencies, where it has any. */
export function setupFor(setup: Setup, { inspection }: Pick<Vetted, "inspection">): Setup {
  return inspection.changesDependencies ? { ...setup, tree: inspection.checkedTree } : setup;
}

/** Each criterion gets a clean checkout, so that none passes on what another left behind. */
export function* passGate(course: Course, setup: Setup): Recipe<Passed | Setback> {
  const runs: Run[] = [];
  for (const command of new Set(course.input.terms.done.map((criterion) => criterion.command)))
    runs.push(...(yield* runCriteria([{ command }], setup)));
  const verdict = yield* consult(course);
  if (verdict.green) return { verdict, runs, own: yield* changesSince(course.origin) };
  return failedRuns(RED_GATE, runs) ?? setback("partial", `${RED_GATE}: ${verdict.objections.join("; ")}.`);
}

/**
 * Files by which an agent may have turned a criterion green without meeting it: the check script that it runs, or the
 * settings of one of the repo's checks that is still red with the base's settings.
 */
function redefinitions({ input }: Course, { proof, inspection }: Vetted, { runs, own }: Passed): string[] {
  const { terms, lifted } = input;
  if (lifted.includes("tests") || !needsModel(terms)) return [];
  const commands = runs.map(({ name }) => name);
  const plain = (command: string): string => command.replaceAll(" run ", " ");
  const isStillRed = proof.results.some(
    ({ check, verdict }) => verdict === "already-red" && commands.some((one) => plain(one).includes(plain(check.name))),
  );
  const scripts = scriptsCalledBy(commands).filter(
    (path) => own.altered.includes(path) && CHECK_SCRIPT.test(posix.basename(path)),
  );
  const settings = isStillRed ? inspection.pinned : [];
  const asked = [terms.what, ...terms.files, ...terms.phases.map(({ prompt, run }) => prompt ?? run)].join("\n");
  return [...new Set([...scripts, ...settings])].filter((path) => !asked.includes(path));
}
