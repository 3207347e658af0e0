import type { Ending, Job } from "../../model/job.ts";
import { inertLine } from "../../outbound/markdown.ts";
import { describeChecks, reviewChange, type Vetted, vet } from "../../pipeline/develop.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import { type Baseline, takeBaseline } from "../../pipeline/proof.ts";
import { deliver } from "../../pipeline/publish/deliver.ts";
import type { Recipe } from "../../pipeline/step.ts";
import type { Run } from "../../pipeline/steps/execute.ts";
import { consultGate, runCriteria } from "../../pipeline/steps/gate.ts";
import { type Course, changesSince, consult } from "./course.ts";
import { describeGate, describeWork, type Passed, RISK_FLAGS, wordsOf } from "./describe.ts";
import { failedRuns, type Setback, setback } from "./failures.ts";
import { guarded } from "./guard.ts";
import { needsModel, type PlanInput } from "./input.ts";
import { runPhases } from "./phases.ts";
import { briefOf } from "./prompts.ts";
import { endingOf, isSetback, remember, untilSound } from "./rounds.ts";
import { start } from "./start.ts";
import { contractOf } from "./terms.ts";

const RED_GATE = "The gate is red";

/** `vetted` is absent when the plan changed nothing. */
type Proven = Passed & { vetted?: Vetted };

/** Phases, then the rules, the checks, the gate and a review, and only then a delivery. */
export function planRecipe(job: Job<PlanInput>): Recipe {
  return guarded(carryOut(job), job.input);
}

function* carryOut(job: Job<PlanInput>): Recipe {
  const { input } = job;
  const { terms, earlier } = input;
  const progress = structuredClone(input.progress);
  const started = yield* start(input, job.task);
  if ("obstacle" in started) return { outcome: "blocked", reason: started.obstacle };
  const phases = { finished: progress.checkpoints.length, total: progress.phases.length };
  yield* consultGate({ contract: contractOf(terms), phases, earlier });

  const course: Course = {
    ...progress,
    ...started,
    job: job.id,
    input,
    baseline: yield* takeBaseline(),
    bounds: { maxLines: 0, lifted: ["size", ...input.lifted] },
    brief: briefOf(input),
  };
  const failed = yield* runPhases(course);
  if (failed) return failed;

  let result = yield* examine(course);
  if (isSetback(result)) {
    // A retry that had no phase left has made no attempt yet, and has only met the old failure again.
    const hasWorked = course.checkpoints.length > phases.finished;
    const isKnown = !hasWorked && course.failures.at(-1)?.fingerprint === result.fingerprint;
    if (!isKnown) yield* remember(course, result);
    const attempts = needsModel(terms) && result.outcome !== "blocked" ? input.rounds - Number(hasWorked) : 0;
    const check = (summary: string): Recipe<Proven | Setback> => examine(Object.assign(course, { repair: summary }));
    if (attempts > 0) result = yield* untilSound(course, { attempts, after: result, check });
  }
  if (isSetback(result)) return endingOf(result);
  if (!result.vetted) return { outcome: "no-changes", reason: "Every criterion passes with no change." };
  return yield* handOver(job, course, result, result.vetted);
}

/** All that stands between the work and its delivery. */
function* examine(course: Course): Recipe<Proven | Setback> {
  const { baseline, bounds, brief, input } = course;
  const vetted = yield* vet(baseline, bounds);
  const rejection = "ending" in vetted && vetted.ending.outcome !== "no-changes" ? vetted : undefined;
  const rejected = rejection && setback(rejection.ending.outcome, rejection.ending.reason ?? "", rejection.feedback);
  if (rejected?.outcome === "refused")
    return { ...rejected, reason: `${rejected.reason} A plan may lift a rule with --lift, save that on secrets.` };

  const passed = yield* passGate(course, baseline, "ending" in vetted ? undefined : vetted);
  if (isSetback(passed)) return { ...passed, detail: paragraphs(passed.detail, rejected?.detail) };
  if (rejected) return rejected;
  if ("ending" in vetted || !passed.own.patch) return passed;
  if (!needsModel(input.terms)) return { ...passed, vetted };

  const checks = paragraphs(describeChecks(vetted.proof), passed.verdict.proven.join("\n"));
  const review = yield* reviewChange({ brief, baseline }, checks, wordsOf(course));
  course.sensitive ||= review.sensitive === true;
  if (review.passed) return { ...passed, vetted };
  const issues = review.issues.map((issue) => `- ${issue}`).join("\n");
  return setback("review-failed", `The review failed: ${review.feedback || review.issues[0]}`, issues);
}

/** Each criterion gets a clean checkout, so that none passes on what another left behind. */
function* passGate(course: Course, { setup }: Baseline, vetted?: Vetted): Recipe<Passed | Setback> {
  const tree = vetted?.inspection.changesDependencies ? vetted.inspection.checkedTree : undefined;
  const runs: Run[] = [];
  for (const command of new Set(course.input.terms.done.map((criterion) => criterion.command)))
    runs.push(...(yield* runCriteria([{ command }], { ...setup, tree })));
  const verdict = yield* consult(course);
  if (verdict.green) return { verdict, runs, own: yield* changesSince(course.origin) };
  return failedRuns(RED_GATE, runs) ?? setback("partial", `${RED_GATE}: ${verdict.objections.join("; ")}.`);
}

function* handOver({ task, repo }: Job, course: Course, first: Passed, vetted: Vetted): Recipe {
  const { terms, titlePrefix } = course.input;
  const slug = terms.title
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.slice(0, 5)
    .join("-")
    .slice(0, 40)
    .replace(/-$/, "");
  const flag = RISK_FLAGS[terms.risk];
  let passed = first;
  const ending = yield* deliver({
    ...describeWork(course, task),
    title: [titlePrefix, flag && `[${flag}]`, inertLine(terms.title)].filter(Boolean).join(" "),
    branch: `nightshift/${task}${slug ? `-${slug}` : ""}`,
    onto: course.origin,
    vetted,
    bounds: course.bounds,
    sensitive: course.sensitive && !repo.local,
    ownProof: () => describeGate(passed),
    *afterRebase(again, baseline): Recipe<Ending | undefined> {
      const result = yield* passGate(course, baseline, again);
      if (isSetback(result)) return endingOf(yield* remember(course, result), "After a rebase on the moved base: ");
      passed = { ...result, own: first.own };
      return undefined;
    },
  });
  const isFlagged = flag && (ending.outcome === "pr" || ending.outcome === "branch");
  return isFlagged ? { ...ending, reason: `${flag}: its risk is "${terms.risk}". Read it before you merge.` } : ending;
}
