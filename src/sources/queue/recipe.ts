import type { Ending, Job } from "../../model/job.ts";
import { inertLine } from "../../outbound/markdown.ts";
import type { Vetted } from "../../pipeline/develop.ts";
import { takeBaseline } from "../../pipeline/proof.ts";
import { deliver } from "../../pipeline/publish/deliver.ts";
import type { Recipe } from "../../pipeline/step.ts";
import { consultGate } from "../../pipeline/steps/gate.ts";
import type { Course } from "./course.ts";
import { describeGate, describeWork, type Passed, RISK_FLAGS } from "./describe.ts";
import type { Setback } from "./failures.ts";
import { guarded } from "./guard.ts";
import { needsModel, type PlanInput } from "./input.ts";
import { turnedDown } from "./parents.ts";
import { runPhases } from "./phases.ts";
import { briefOf } from "./prompts.ts";
import { examine, type Proven, passGate, setupFor } from "./proving.ts";
import { endingOf, isSetback, remember, untilSound } from "./rounds.ts";
import { start } from "./start.ts";
import { contractOf } from "./terms.ts";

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

  const baseline = yield* takeBaseline();
  const course: Course = {
    ...progress,
    ...started,
    job: job.id,
    input,
    baseline,
    setup: baseline.setup,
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

function* handOver({ task, repo }: Job, course: Course, first: Passed, vetted: Vetted): Recipe {
  const { terms, titlePrefix, parents } = course.input;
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
    async admit(context, offers) {
      const reason = await turnedDown(parents, offers, context);
      return reason ? { outcome: "blocked", reason } : undefined;
    },
    *afterRebase(again, baseline): Recipe<Ending | undefined> {
      const result = yield* passGate(course, setupFor(baseline.setup, again));
      if (isSetback(result)) return endingOf(yield* remember(course, result), "After a rebase on the moved base: ");
      passed = { ...result, own: first.own };
      return undefined;
    },
  });
  const isFlagged = flag && (ending.outcome === "pr" || ending.outcome === "branch");
  return isFlagged ? { ...ending, reason: `${flag}: read it before you merge.` } : ending;
}
