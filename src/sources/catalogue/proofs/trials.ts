import type { Task } from "../../../config/task-schema.ts";
import { tableCell } from "../../../outbound/markdown.ts";
import {
  type Assignment,
  type Developed,
  describeBounds,
  describeChecks,
  type Rejection,
  reviewChange,
  type Vetted,
  vet,
} from "../../../pipeline/develop.ts";
import { implementPrompt, paragraphs, quoted } from "../../../pipeline/prompts.ts";
import type { Recipe } from "../../../pipeline/step.ts";
import { ask } from "../../../pipeline/steps/ask.ts";
import { type ChangeAnswer, changeAnswer, metricOf } from "../changes/change-answer.ts";
import { chooseRuler, proveFaster, type Ruler } from "./faster.ts";
import { currentHead, returnTo } from "./trees.ts";
import { unproven } from "./verdict.ts";

const MOST_MISSES = 3;

export const ONE_TRIAL =
  "Make just one change, which tests one hypothesis, on top of what the working tree holds. The program measures " +
  "it, keeps or undoes it, and asks you again. When you have no idea left, change nothing.";

/** Tries changes one by one, keeps those that beat the best so far, and has their sum measured and reviewed. */
export function* runTrials(
  task: Task,
  assignment: Assignment<ChangeAnswer>,
): Recipe<Developed<ChangeAnswer> | Rejection> {
  const { brief, baseline, bounds } = assignment;
  const log: string[] = [];
  const kept: ChangeAnswer[] = [];
  let best: { head: string; vetted: Vetted; shown: string; ruler?: Ruler } | undefined;
  let sensitive = false;
  let last: Rejection = { ending: { outcome: "no-changes", reason: "Nothing was changed." } };

  for (let trial = 1, misses = 0; trial <= (task.trials ?? 1) && misses < MOST_MISSES; trial++) {
    const guidance = paragraphs(assignment.guidance, ONE_TRIAL, log.length > 0 && quoted("trials", log.join("\n")));
    const prompt = implementPrompt({ brief, guidance, bounds: describeBounds(bounds, baseline) });
    const start = yield* currentHead();
    const reply = yield* ask({
      step: "implement",
      prompt,
      answer: changeAnswer,
      access: "edit",
      setup: baseline.setup,
    });
    if ("trouble" in reply) {
      last = { ending: { outcome: "error", reason: reply.trouble } };
      break;
    }
    sensitive ||= reply.answer.sensitive === true;
    const head = yield* currentHead();
    if (head === start) break;

    // The first gain fixes the ruler, so that every later one is in the same terms.
    const ruler = best?.ruler ?? chooseRuler(metricOf(task, reply.answer), baseline);
    const vetted = yield* vet(baseline, bounds);
    const result = "ending" in vetted ? vetted : yield* proveFaster(ruler, { vetted, baseline, against: start });
    const fate = "ending" in result ? `undone. ${result.ending.reason}` : `kept: ${result.summary}`;
    log.push(`| ${trial} | ${tableCell(reply.answer.summary.slice(0, 300))} | ${tableCell(fate)} |`);
    if ("ending" in result) {
      last = result;
      misses++;
      yield* returnTo(start);
    } else if (!("ending" in vetted)) {
      best = { head, vetted, shown: result.shown, ruler };
      kept.push(reply.answer);
      misses = 0;
    }
  }
  if (!best) return last;

  yield* returnTo(best.head);
  const { vetted, ruler } = best;
  const whole = kept.length > 1 ? yield* proveFaster(ruler, { vetted, baseline }) : best;
  if ("ending" in whole) return unproven(`Taken together: ${whole.ending.reason}`);
  const shown = paragraphs(whole.shown, ["| Trial | Change | Result |", "| --- | --- | --- |", ...log].join("\n"));
  const summary = paragraphs(...kept.map((answer) => answer.summary));
  const review = yield* reviewChange(assignment, paragraphs(describeChecks(vetted.proof), shown), summary);
  if (!review.passed) return { ending: { outcome: "review-failed", reason: review.feedback || "The review failed." } };
  const answer = { files_modified: [], ...kept[0], summary };
  return { ...vetted, answer, review, shown, rounds: 1, sensitive: sensitive || review.sensitive === true };
}
