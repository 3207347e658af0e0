import { z } from "zod";
import { LIFTABLE_RULES } from "../model/change.ts";
import { CATEGORIES, COST_TIERS, STACKS } from "../model/task.ts";
import { flag, list, numeric, oneOf, text } from "./values.ts";

const applies = z.strictObject({
  code: flag.default(true).describe("The repo must hold source code."),
  stacks: list(oneOf(STACKS)).optional().describe("Any of these project types."),
  files: list(text).optional().describe("Any tracked path matches one of these globs."),
  without_files: list(text).optional().describe("No tracked path matches any of these globs."),
  dependencies: list(text).optional().describe("A manifest declares any of these packages (globs allowed)."),
  tools: list(text).optional().describe("Any of these programs is on this machine."),
});

export const taskSchema = z.strictObject({
  id: text.pipe(z.string().regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "expected lower-case words joined by hyphens")),
  name: text.describe("Shown in titles."),
  summary: text.describe("The aim, in one line."),
  category: oneOf(CATEGORIES),
  output_mode: oneOf(["pr", "issue"]),
  cost_tier: oneOf(COST_TIERS),
  cooldown_hours: numeric(z.number().min(0)),
  instructions: text.describe("The brief that the agent gets."),
  references: list(text).default([]).describe("Files from references/, put into the prompts whole."),
  applies: applies.prefault({}).describe("Every key that is given must hold."),
  sensitive: flag.default(false).describe("Its findings are never public."),
  names_people: flag.default(false).describe("Its report names contributors, so it stays on this machine."),
  product: oneOf(["findings", "document"]).default("findings").describe("What an issue task delivers."),
  lifts: oneOf(LIFTABLE_RULES).optional().describe("The one rule on diffs that this task's job needs lifted."),
  builtin: oneOf(["bus-factor", "knowledge-silo", "fixer"]).optional().describe("Done by the program, with no model."),
});

export type Task = z.infer<typeof taskSchema>;
