import * as z from "zod";
import type { Task } from "../../config/task-schema.ts";
import type { Repo } from "../../model/repo.ts";
import { count } from "../../model/words.ts";
import { sensitive } from "../../pipeline/answers.ts";
import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import { installBase } from "../../pipeline/proof.ts";
import { publishReport } from "../../pipeline/publish/report.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { challenge, checkClaims, type Examination } from "./findings/check.ts";
import { citations, claims } from "./findings/claim.ts";
import { checkDocument } from "./findings/document.ts";
import { readKnown, type Said } from "./findings/known.ts";
import { type News, publishNews, titleOf } from "./findings/publish.ts";
import { type Entry, writeEntry } from "./findings/sheet.ts";
import { markSensitive } from "./findings/weakness.ts";
import { busFactor } from "./ownership/bus-factor.ts";
import { knowledgeSilos } from "./ownership/knowledge-silos.ts";
import { proofInstructions } from "./proofs/instructions.ts";
import { findingProver } from "./proofs/receipts.ts";
import type { TaskInput } from "./recipe.ts";
import { staysLocal } from "./selection/eligibility.ts";

const MOST_LISTED = 60;

const findingsAnswer = z.object({
  findings: claims,
  fixed: z.array(z.string()).optional().catch(undefined).describe("Ids of open findings that no longer hold."),
  sensitive,
});

const documentAnswer = findingsAnswer
  .extend({
    document: z.string().optional().catch(undefined).describe("The document, in Markdown."),
    citations: citations.optional().catch(undefined).describe("One for each `path:line` in the document."),
    findings: claims.optional().catch(undefined),
  })
  .refine(({ document, findings }) => document !== undefined || findings, "expected a document or findings");
type Answer = z.infer<typeof documentAnswer>;

/** Analysis that changes nothing, its checks, and then the task's one issue or report. */
export function* analysisRecipe({ task, brief }: TaskInput, repo: Repo): Recipe {
  const known = yield* readKnown();
  const installed = task.proof && (yield* installBase());
  const local = repo.local || staysLocal(task);
  // What is private stays out of a prompt whose answer may be published.
  const said = local ? known.here : known.onForge;
  const reply = yield* ask<Answer>({
    step: "analyse",
    prompt: analysePrompt(task, brief, said),
    answer: task.product === "document" ? documentAnswer : findingsAnswer,
    access: task.proof ? "scratch" : "read",
    setup: installed?.setup,
  });
  if ("trouble" in reply) return { outcome: "error", reason: reply.trouble };

  const { answer } = reply;
  const isSensitive = task.sensitive || answer.sensitive === true;
  const claimed = markSensitive(answer.findings ?? [], isSensitive);
  const prove = installed && findingProver(task, installed);
  const examination: Examination = { brief, known, setup: installed?.setup, prove };
  const findings = yield* checkClaims(claimed, examination);
  const fixed = yield* confirmFixed(said.live?.open.filter(({ id }) => answer.fixed?.includes(id)) ?? [], examination);
  // A document may tell of anything that its author found.
  const hasSecret = isSensitive || [...claimed, ...findings].some((claim) => claim.sensitive);
  const document = yield* examineDocument(answer, examination, hasSecret);

  const ending = yield* publishNews(task, { findings, fixed, document }, { known, local });
  const dropped = claimed.length - findings.length;
  const note = dropped > 0 && `${count(dropped, "claim was", "claims were")} dropped as unproven or already reported.`;
  return { ...ending, reason: [note, ending.reason].filter(Boolean).join(" ") || undefined };
}

export function* tickOffRecipe(task: Task): Recipe {
  return yield* publishNews(task, { findings: [], fixed: [] }, { known: yield* readKnown(), local: false });
}

export function analysePrompt(task: Task, brief: string, said?: Said): string {
  const list = (entries: Entry[] = []): string =>
    entries
      .slice(0, MOST_LISTED)
      .map(({ id, file, line, title }) => `${id} ${file}:${line} ${title}`)
      .join("\n");
  const [open, dismissed] = [list(said?.live?.open), list(said?.dismissed)];
  return paragraphs(
    brief,
    `# This step: analyse\n${task.proof ? "You may write to the checkout, which is thrown away." : "Change nothing."} ` +
      "Give each finding with its file, line and an exact quote. The program drops a finding whose quote it cannot " +
      "find, and someone else will try to refute the rest. Mark as sensitive each one that would help an attacker. " +
      "No findings is a good answer.",
    task.product === "document" &&
      "Write the document in Markdown, citing the code as `path:line`, and give each citation's exact quote in " +
        "`citations`. A passage with a false citation is removed. Keep findings for faults that you met on the way.",
    proofInstructions(task),
    open &&
      `These are open already. Do not repeat them, and give in \`fixed\` any that no longer hold.\n${quoted("open", open)}`,
    dismissed && `The owner has dismissed these, and wants nothing like them.\n${quoted("dismissed", dismissed)}`,
  );
}

/** The analyst's word that a finding is fixed counts once a fresh agent has refuted that finding. */
function* confirmFixed(entries: readonly Entry[], examination: Examination): Recipe<string[]> {
  const fixed: string[] = [];
  for (const entry of entries) {
    if ((yield* challenge(examination, writeEntry(entry)))?.passed === false) fixed.push(entry.id);
  }
  return fixed;
}

function* examineDocument(answer: Answer, examination: Examination, hasSecret: boolean): Recipe<News["document"]> {
  if (!answer.document) return undefined;
  const { document } = yield* checkDocument(answer.document, [...(answer.citations ?? []), ...(answer.findings ?? [])]);
  const verdict = document && (yield* challenge(examination, document.markdown));
  return document && verdict?.passed ? { ...document, sensitive: hasSecret || verdict.sensitive === true } : undefined;
}

/** Reads only the history, so it needs neither a model nor a sandbox. */
export function* historyRecipe(task: Task, builtin: "bus-factor" | "knowledge-silo"): Recipe {
  const found = yield* perform({
    name: "history",
    async perform(context) {
      const workspace = await context.workspace();
      const snapshot = await workspace.snapshot(workspace.position().base);
      return (builtin === "bus-factor" ? busFactor : knowledgeSilos)(snapshot, context.clock());
    },
  });
  if (!found) return { outcome: "no-findings", reason: "The history shows nothing to report." };
  return yield* publishReport(async () => ({ title: titleOf(task), body: found.markdown }), { local: true });
}
