import type { Task } from "../../../config/task-schema.ts";
import type { Ending } from "../../../model/job.ts";
import type { Repo } from "../../../model/repo.ts";
import { inert } from "../../../outbound/markdown.ts";
import { type Assignment, type Developed, describeBounds, develop, type Vetted } from "../../../pipeline/develop.ts";
import { describePlan, paragraphs, planPrompt, quoted } from "../../../pipeline/prompts.ts";
import { type Baseline, green, takeBaseline } from "../../../pipeline/proof.ts";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import { ask } from "../../../pipeline/steps/ask.ts";
import { isSensitive } from "../../../report/sensitive.ts";
import type { Claim } from "../findings/claim.ts";
import { describeRest, REST_INSTRUCTIONS, reportRest } from "../findings/rest.ts";
import { namesWeakness } from "../findings/weakness.ts";
import { proveByFailingTest } from "../proofs/failing-test.ts";
import { chooseRuler, proveFaster } from "../proofs/faster.ts";
import { proofInstructions } from "../proofs/instructions.ts";
import { proveSmaller } from "../proofs/smaller.ts";
import { currentHead, returnTo } from "../proofs/trees.ts";
import { runTrials } from "../proofs/trials.ts";
import type { Verdict } from "../proofs/verdict.ts";
import type { TaskInput } from "../recipe.ts";
import {
  type Available,
  describeOutdated,
  findOutdated,
  refreshLockfiles,
  UPDATE_INSTRUCTIONS,
} from "../updates/updates.ts";
import { chooseBest } from "./candidates.ts";
import { type ChangeAnswer, changeAnswer, metricOf, taskPlanAnswer } from "./change-answer.ts";
import { offer } from "./offer.ts";

/** What all tries at a change start from. */
interface Groundwork extends TaskInput {
  baseline: Baseline;
  updates?: Available[];
}

interface Try {
  result: Developed<ChangeAnswer> | Ending;
  /** What it saw and left unfixed. */
  claims: Claim[];
  sensitive: boolean;
}

/** Plan, implement, check, prove and review, for each candidate, and then one pull request. */
export function* changeRecipe(input: TaskInput, repo: Repo): Recipe {
  const groundwork = yield* prepare(input);
  if ("outcome" in groundwork) return groundwork;
  const { task, brief, candidates: wanted = 1 } = groundwork;

  const tries: Try[] = [];
  const candidates: { head: string; developed: Developed<ChangeAnswer>; claims: Claim[] }[] = [];
  while (tries.length < wanted) {
    if (tries.length > 0) yield* returnTo();
    const earlier = candidates.map(({ developed }) => developed.answer?.summary ?? "");
    const latest = yield* tryChange(groundwork, earlier);
    tries.push(latest);
    const { result, claims } = latest;
    // Another try would find no more to do, or meet the same limit.
    if ("outcome" in result && ["no-changes", "error", "blocked"].includes(result.outcome)) break;
    if ("outcome" in result) continue;
    // An agent that arrives at the same change again has no other idea.
    if (candidates.some(({ developed }) => developed.inspection.checkedTree === result.inspection.checkedTree)) break;
    candidates.push({ head: wanted > 1 ? yield* currentHead() : "", developed: result, claims });
  }
  const { best, sensitive: isMarked } = yield* chooseBest(brief, candidates);
  // Each try was told of those before it, so what one must not say, none may.
  const sensitive = task.sensitive || isMarked || tries.some((one) => one.sensitive);
  const rest = { task, brief: input.brief, sensitive, local: repo.local };
  if (tries.length > 1) yield* returnTo(best?.head);

  if (!best) {
    const ending = tries[0]?.result as Ending;
    if (ending.outcome === "error") return ending;
    const claims = tries.flatMap((one) => one.claims);
    if (claims.length > 0) yield* returnTo();
    const reported = yield* reportRest({ ...rest, claims });
    if (reported.outcome === "no-findings") return ending;
    return { ...reported, reason: reported.reason ?? `No change is offered (${ending.outcome}).` };
  }
  const { answer, shown } = best.developed;
  return yield* offer(input, best.developed, {
    subject: answer?.title || answer?.summary || task.summary,
    summary: inert(answer?.summary || task.summary),
    shown,
    appendix: yield* describeRest({ ...rest, claims: best.claims }),
    sensitive,
    *afterRebase(vetted, newBaseline) {
      if (!task.proof) return undefined;
      const verdict = yield* prove(task, answer, vetted, newBaseline);
      return "ending" in verdict ? verdict.ending : verdict;
    },
  });
}

/** What the program tells the agent beyond the task's own words. */
export function changeInstructions(task: Task): string {
  return paragraphs(
    proofInstructions(task),
    task.probe?.kind === "outdated" && UPDATE_INSTRUCTIONS,
    task.reports_rest && REST_INSTRUCTIONS,
  );
}

/** Runs the probes that need a checkout, which may still call the job off before anything is spent. */
function* prepare(input: TaskInput): Recipe<Groundwork | Ending> {
  const { probe } = input.task;
  const baseline = yield* takeBaseline();
  const mustFind = probe?.required && !input.forced;
  const lint = probe?.kind === "linter" ? linterOutput(baseline) : undefined;
  if (mustFind && lint === "") return { outcome: "no-changes", reason: "The repo's linter reports nothing." };
  const updates = probe?.kind === "outdated" ? yield* findOutdated(baseline) : undefined;
  if (updates && "outcome" in updates) return updates;
  if (mustFind && updates?.length === 0) return { outcome: "no-changes", reason: "No compatible update is out." };
  const brief = paragraphs(input.brief, lint, updates && describeOutdated(updates), changeInstructions(input.task));
  return { ...input, brief, baseline, updates };
}

/** `earlier` are the summaries of the candidates so far. */
function* tryChange({ task, brief, baseline, bounds, rounds, updates }: Groundwork, earlier: string[]): Recipe<Try> {
  const prompt = paragraphs(
    planPrompt(brief, describeBounds(bounds, baseline)),
    earlier.length > 0 &&
      `These were tried already, and only the best will be offered. Plan a better one, or none.\n${quoted("tried", earlier.join("\n\n"))}`,
  );
  const planned = yield* ask({ step: "plan", prompt, answer: taskPlanAnswer, access: "read", setup: baseline.setup });
  const plan = planned.answer;
  const claims = task.reports_rest ? [...(plan?.findings ?? [])] : [];
  const unchanged = (result: Ending): Try => ({ result, claims, sensitive: plan?.sensitive === true });
  if ("trouble" in planned && planned.limit && planned.limit !== "turns")
    return unchanged({ outcome: "error", reason: planned.trouble });
  if (plan?.steps.length === 0)
    return unchanged({ outcome: "no-changes", reason: plan.description || "The agent found nothing worth changing." });

  const assignment: Assignment<ChangeAnswer> = {
    ...{ brief, baseline, bounds, rounds },
    guidance: plan
      ? describePlan(plan)
      : paragraphs(
          "There is no plan: work from the task above.",
          task.probe?.kind !== "linter" && linterOutput(baseline),
        ),
    answer: changeAnswer,
    *complete(answer) {
      if (task.reports_rest) claims.unshift(...(answer?.findings ?? []));
      return updates && (yield* refreshLockfiles(updates, answer?.update ?? [], baseline));
    },
    prove: task.proof && ((answer, vetted) => prove(task, answer, vetted, baseline)),
  };
  const developed = task.trials ? yield* runTrials(task, assignment) : yield* develop(assignment);
  // A rejection does not say which of its answers were sensitive, so the journal is asked.
  if ("ending" in developed)
    return { result: developed.ending, claims, sensitive: claims.length > 0 && (yield* notePrivacy(false)) };
  // Docs and dependency updates tell of weaknesses that are public already.
  const isUnmarked =
    developed.inspection.touchesCode && !updates && namesWeakness(developed.answer?.title, developed.answer?.summary);
  const sensitive = developed.sensitive || plan?.sensitive === true || (isUnmarked && (yield* notePrivacy(true)));
  return { result: developed, claims, sensitive };
}

/** Whether anything in the job is sensitive. Reports and notifications go by the journal, so it is written there. */
function* notePrivacy(isKnown: boolean): Recipe<boolean> {
  const { sensitive } = yield* perform({
    name: "privacy",
    perform: async ({ store, job }) => ({ sensitive: isKnown || isSensitive(store.journal.of(job.id)) }),
  });
  return sensitive;
}

function prove(task: Task, answer: ChangeAnswer | undefined, vetted: Vetted, baseline: Baseline): Recipe<Verdict> {
  if (task.proof === "failing-test") return proveByFailingTest(answer?.command, vetted, baseline);
  if (task.proof === "smaller") return proveSmaller(vetted);
  return proveFaster(chooseRuler(metricOf(task, answer), baseline), { vetted, baseline });
}

function linterOutput({ checks, baseRuns }: Baseline): string {
  const reports = baseRuns.filter(
    (run, index) => checks[index]?.kind === "lint" && (!green(run) || /\bwarning/i.test(run.tail)),
  );
  return reports.map(({ name, tail }) => quoted("linter-output", `$ ${name}\n${tail}`)).join("\n\n");
}
