import { z } from "zod";
import type { Task } from "../../config/task-schema.ts";
import type { Repo } from "../../model/repo.ts";
import { codeBlock, codeSpan, inert, inertLine } from "../../outbound/markdown.ts";
import { sensitive } from "../../pipeline/answers.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import { publishReport } from "../../pipeline/publish/report.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { staysLocal } from "./eligibility.ts";
import { busFactor } from "./ownership/bus-factor.ts";
import { knowledgeSilos } from "./ownership/knowledge-silos.ts";
import type { TaskInput } from "./recipe.ts";
import { waitForRoom } from "./room.ts";

const SEVERITIES = ["critical", "high", "medium", "low"] as const;

const analyseAnswer = z.object({
  findings: z.array(
    z.object({
      severity: z.enum(SEVERITIES),
      title: z.string(),
      file: z.string(),
      line: z.number(),
      quote: z.string(),
      recommendation: z.string(),
    }),
  ),
  sensitive,
});

/** Read-only analysis, and then one issue. */
export function* analysisRecipe({ task, brief }: TaskInput, repo: Repo): Recipe {
  const prompt = paragraphs(
    brief,
    "# This step: analyse\nChange nothing. Give each finding with its file, line and an exact quote.",
  );
  const reply = yield* ask({ step: "analyse", prompt, answer: analyseAnswer, access: "read" });
  if ("trouble" in reply) return { outcome: "error", reason: reply.trouble };
  const findings = reply.answer.findings.toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
  if (findings.length === 0) return { outcome: "no-findings" };

  const sections = findings.map(({ severity, title, file, line, quote, recommendation }) =>
    paragraphs(
      `### ${severity}: ${inertLine(title)}`,
      codeSpan(`${file}:${line}`),
      codeBlock(quote),
      inert(recommendation),
    ),
  );
  const report = { title: titleOf(task), body: paragraphs(...sections) };
  const local = repo.local || staysLocal(task) || reply.answer.sensitive === true;
  return yield* publishReport(
    async (context, offers) => (local ? undefined : await waitForRoom(context, "issue", offers)) ?? report,
    { local },
  );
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

function titleOf(task: Task): string {
  return `nightshift: ${task.name}`;
}
