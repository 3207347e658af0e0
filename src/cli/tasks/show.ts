import { stringify } from "yaml";
import { findHome } from "../../config/home.ts";
import { loadConfig } from "../../config/load.ts";
import { findTaskFiles } from "../../config/task-files.ts";
import type { Task } from "../../config/task-schema.ts";
import { implementPrompt, paragraphs, planPrompt, reviewPrompt } from "../../pipeline/prompts.ts";
import { analysePrompt } from "../../sources/catalogue/analysis.ts";
import { changeInstructions } from "../../sources/catalogue/changes/change.ts";
import { challengePrompt } from "../../sources/catalogue/findings/check.ts";
import { findTask, loadCatalogue } from "../../sources/catalogue/load.ts";
import { ONE_TRIAL } from "../../sources/catalogue/proofs/trials.ts";
import { briefFor } from "../../sources/catalogue/recipe.ts";
import type { Terminal } from "../command.ts";

const BOUNDS = "{the limits on the diff, and the repo's checks}";

export function showTask(id: string, options: { json?: boolean }, terminal: Terminal): void {
  const home = findHome(terminal.env);
  const catalogue = loadCatalogue(home);
  const found = findTask(catalogue, id);
  const task = { ...found, ...loadConfig(home).tasks[found.id] };
  const file = findTaskFiles(home).get(task.id);
  const references = task.references.map((entry) =>
    typeof entry === "string"
      ? catalogue.reference(entry)
      : `{${entry.file} where it suits the repo${entry.otherwise ? `, or else ${entry.otherwise}` : ""}}`,
  );
  const evidence = task.probe ? `{what the ${task.probe.kind} probe finds}` : "";
  const brief = briefFor(task, { references, map: "{a short map of the repo}", evidence });
  if (options.json) {
    terminal.printJson({ ...task, file, prompts: promptsOf(task, brief) });
    return;
  }
  const { instructions, ...data } = task;
  const prompts = Object.entries(promptsOf(task, "{the brief}")).map(([step, prompt]) => `${heading(step)}\n${prompt}`);
  const text = task.builtin
    ? ["It needs no model, so it has no prompts.", instructions]
    : [`${heading("the brief")}\n${brief}`];
  terminal.print(paragraphs(`# ${file}\n${stringify(data, { lineWidth: 120 }).trimEnd()}`, ...text, ...prompts));
}

/** From the functions that a job uses. Braces stand for what only a run can know. */
function promptsOf(task: Task, start: string): Record<string, string> {
  if (task.builtin) return {};
  const challenge = challengePrompt(start, "{one finding or document}");
  if (task.output_mode === "issue") return { analyse: analysePrompt(task, start), challenge };
  const brief = paragraphs(start, changeInstructions(task));
  const guidance = paragraphs("{the plan}", task.trials !== undefined && ONE_TRIAL);
  return {
    plan: planPrompt(brief, BOUNDS),
    implement: implementPrompt({ brief, guidance, bounds: BOUNDS }),
    review: reviewPrompt({ brief, summary: "{the summary}", checks: "{the results}", diff: "{the diff}" }),
    ...(task.reports_rest && { challenge }),
  };
}

function heading(text: string): string {
  return `── ${text} `.padEnd(80, "─");
}
