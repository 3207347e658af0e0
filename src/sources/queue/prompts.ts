import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import type { Checkpoint, PlanInput } from "./input.ts";
import { type Phase, titleOf } from "./terms.ts";

export const MAX_MADE_PHASES = 8;

export const HARD_STOPS =
  "Never provision anything, migrate a live database, push, or do what `git revert` cannot undo. If the work needs " +
  'that, answer with `blocked`: "requires infrastructure: " and what is needed.';

function section(heading: string, items: readonly string[]): string | false {
  return items.length > 0 && `${heading}\n${items.map((item) => `- ${item}`).join("\n")}`;
}

/** The start of each of a plan's prompts. */
export function briefOf({ terms, parents }: PlanInput): string {
  return paragraphs(
    `# The owner's plan: ${terms.title}`,
    terms.what,
    terms.why && `Why: ${terms.why}`,
    terms.notes && `Notes: ${terms.notes}`,
    section("Files that are likely involved:", terms.files),
    section("Leave these alone:", terms.non_goals),
    section("Known risks:", terms.risks),
    section(
      "It is done when each of these commands exits 0:",
      terms.done.map(({ text, command }) => `${command}${text ? ` (${text})` : ""}`),
    ),
    section("The owner asked for these phases too:", terms.phases.map(titleOf)),
    section(
      "These finished plans are in the working tree and the diff already, and were reviewed by themselves:",
      parents.map(({ title }) => title),
    ),
  );
}

export function phasesPrompt(brief: string, bounds: string): string {
  return paragraphs(
    brief,
    "# This step: plan\nRead what you need and change nothing. Split the work into steps. Each is a phase that an " +
      `agent does in a fresh context, so make each complete in itself, and use as few as the work allows: often one, at most ${MAX_MADE_PHASES}.`,
    bounds,
  );
}

export function phaseGuidance(phases: readonly Phase[], checkpoints: readonly Checkpoint[]): string {
  const index = checkpoints.length;
  const phase = phases[index];
  const finished = section(
    "Finished phases:",
    checkpoints.map(({ phase, summary }) => `${titleOf(phase)}: ${summary}`),
  );
  if (!phase)
    return paragraphs(finished, "All phases are finished, but the result was sent back. Mend the latest failure.");
  return paragraphs(
    finished,
    section("Later phases, which are not yours:", phases.slice(index + 1).map(titleOf)),
    `Do phase ${index + 1} of ${phases.length}:\n${quoted("phase", phase.prompt ?? "")}`,
    phase.verify && `The program will then verify: ${JSON.stringify(phase.verify)}`,
  );
}
