import type { Task } from "../../config/task-schema.ts";
import type { Offer } from "../../forge/forge.ts";
import type { Ending } from "../../model/job.ts";
import { codeSpan, inert, inertLine } from "../../outbound/markdown.ts";
import { planAnswer } from "../../pipeline/answers.ts";
import { describeBounds, develop, type Vetted, vet } from "../../pipeline/develop.ts";
import { describePlan, paragraphs, planPrompt, quoted } from "../../pipeline/prompts.ts";
import { type Baseline, green, takeBaseline } from "../../pipeline/proof.ts";
import { deliver } from "../../pipeline/publish/deliver.ts";
import type { Pause, Recipe, StepContext } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { runCommands } from "../../pipeline/steps/commands.ts";
import type { TaskInput } from "./recipe.ts";
import { waitForRoom } from "./room.ts";

const SUBJECT_LENGTH = 72;

/** Plan, implement, check and review, and then a pull request. */
export function* changeRecipe(input: TaskInput): Recipe {
  const { task, bounds, rounds } = input;
  const baseline = yield* takeBaseline();
  const lint = linterOutput(baseline);
  const probesLinter = task.probe?.kind === "linter";
  if (probesLinter && task.probe?.required && !lint && !input.forced) {
    return { outcome: "no-changes", reason: "The repo's linter reports nothing." };
  }
  const brief = paragraphs(input.brief, probesLinter && lint);

  const prompt = planPrompt(brief, describeBounds(bounds, baseline));
  const planned = yield* ask({ step: "plan", prompt, answer: planAnswer, access: "read", setup: baseline.setup });
  if ("trouble" in planned && planned.limit && planned.limit !== "turns")
    return { outcome: "error", reason: planned.trouble };
  const plan = planned.answer;
  if (plan?.steps.length === 0)
    return { outcome: "no-changes", reason: plan.description || "The agent found nothing worth changing." };

  const guidance = plan
    ? describePlan(plan)
    : paragraphs("There is no plan: work from the task above.", !probesLinter && lint);
  const developed = yield* develop({ brief, guidance, baseline, bounds, rounds });
  if ("ending" in developed) return developed.ending;
  const { answer } = developed;
  return yield* offer(input, developed, {
    subject: answer?.title || answer?.summary || task.summary,
    summary: inert(answer?.summary || task.summary),
    sensitive: task.sensitive || developed.sensitive || plan?.sensitive === true,
  });
}

/** The repo's own fixer makes the change, so no model is needed, and the rules and checks are its review. */
export function* fixerRecipe(input: TaskInput): Recipe {
  const baseline = yield* takeBaseline();
  const { fixers: commands, setup } = baseline;
  const runs = yield* runCommands({ name: "fix", commands, setup, on: "head", keepAs: "fix" });
  const vetted = yield* vet(baseline, input.bounds);
  if ("ending" in vetted) {
    if (vetted.ending.outcome !== "no-changes") return vetted.ending;
    const broken =
      baseline.installation?.runs.find((run) => !green(run)) ??
      runs.find(({ exitCode }) => exitCode === null || exitCode >= 126);
    if (broken) return { outcome: "error", reason: `${broken.name} failed: ${broken.tail.trim().split("\n").at(-1)}` };
    return { outcome: "no-changes", reason: "The repo's linter had nothing to fix." };
  }
  const summary = `The repo's own linter made these fixes, with no model: ${runs.map(({ name }) => codeSpan(name)).join(", ")}.`;
  return yield* offer(input, vetted, { subject: "Apply the linter's own fixes", summary, sensitive: false });
}

function offer(
  { task, bounds, titlePrefix }: TaskInput,
  vetted: Vetted,
  words: { subject: string; summary: string; sensitive: boolean },
): Recipe {
  const subject = subjectOf(words.subject, task);
  return deliver({
    vetted,
    bounds,
    branch: `nightshift/${task.id}`,
    title: `${titlePrefix} ${subject}`.trim(),
    message: paragraphs(subject, words.summary !== subject && words.summary),
    summary: words.summary,
    footer: `<sub>Made by Nightshift for the task \`${task.id}\`.</sub>`,
    sensitive: words.sensitive,
    admit,
  });
}

async function admit(context: StepContext, offers: Offer[], patch: string): Promise<Ending | Pause | undefined> {
  const pulls = offers.filter(({ kind }) => kind === "pr");
  const same = pulls.find(({ marker }) => marker.patch === patch);
  if (same) return { outcome: "no-changes", reason: `The same patch was offered before: ${same.url}` };
  const live = pulls.find(({ state, marker }) => state === "open" && marker.task === context.job.task);
  if (live) return { outcome: "blocked", reason: `The task already has an open pull request: ${live.url}` };
  return waitForRoom(context, "pr", offers);
}

function linterOutput({ checks, baseRuns }: Baseline): string {
  const reports = baseRuns.filter(
    (run, index) => checks[index]?.kind === "lint" && (!green(run) || /\bwarning/i.test(run.tail)),
  );
  return reports.map(({ name, tail }) => quoted("linter-output", `$ ${name}\n${tail}`)).join("\n\n");
}

function subjectOf(text: string, task: Task): string {
  const [sentence = ""] = text.trim().split(/\.\s|\n/, 1);
  const line = sentence.replace(/\.$/, "") || task.name;
  return inertLine(
    line.length > SUBJECT_LENGTH ? `${line.slice(0, SUBJECT_LENGTH - 1).replace(/\s+\S*$/, "")}…` : line,
  );
}
