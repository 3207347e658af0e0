import * as z from "zod";
import { LIFTABLE_RULES } from "../model/change.ts";
import { CATEGORIES, COST_TIERS, STACKS } from "../model/task.ts";
import { flag, list, numeric, oneOf, text, whole } from "./values.ts";

const TRAITS = ["tests", "docs", "ci", "service", "interface", "database"] as const;
export type Trait = (typeof TRAITS)[number];

const some = <Item extends z.ZodType>(item: Item) =>
  list(item).refine((items) => items.length > 0, "expected at least one value");

const applies = z.strictObject({
  code: flag.default(true).describe("The repo must hold source code."),
  languages: some(text).optional().describe("The language with the most files is one of these."),
  stacks: some(oneOf(STACKS)).optional().describe("Any of these project types."),
  traits: some(oneOf(TRAITS)).optional().describe("The repo's files or dependencies show any of these."),
  files: some(text).optional().describe("Any tracked path matches one of these globs."),
  without_files: some(text).optional().describe("No tracked path matches any of these globs."),
  dependencies: some(text).optional().describe("A manifest declares any of these packages (globs allowed)."),
  tools: some(text).optional().describe("Any of these programs is on this machine."),
});
export type Applies = z.infer<typeof applies>;

const required = flag.default(true).describe("An empty result stops the spend. If false, the probe only informs.");
const files = some(text).optional().describe("Only paths that match one of these globs.");

const probe = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("linter"), required }).describe("What the repo's own linter reports."),
  z.strictObject({ kind: z.literal("outdated"), required }).describe("Newer versions, from the package manager."),
  z.strictObject({
    kind: z.literal("commits"),
    required,
    files,
    within_days: whole(1).optional().describe("Only commits that are at most this old."),
    since: oneOf(["last-run", "last-tag"]).default("last-run"),
    mentioning: some(text)
      .optional()
      .describe("Only commits with a word in the subject that starts with one of these."),
  }),
  z.strictObject({ kind: z.literal("churn"), required, files }).describe("The source files that change most."),
  z.strictObject({ kind: z.literal("todos"), required, files }).describe("TODO, FIXME, HACK and XXX comments."),
  z.strictObject({
    kind: z.literal("grep"),
    required,
    files: some(text)
      .optional()
      .describe("Where to look. By default, source code without tests, examples and comments."),
    pattern: text.describe("A POSIX extended expression, as `git grep -E` takes."),
  }),
  z.strictObject({ kind: z.literal("files"), required, files, min_kb: numeric(z.number().min(0)).default(0) }),
]);
export type Probe = z.infer<typeof probe>;

const PROOF_MODES = {
  "failing-test": "pr",
  faster: "pr",
  smaller: "pr",
  "repeated-runs": "issue",
  experiment: "issue",
} as const;

export const METRIC_AIMS = ["time", "lower", "higher"] as const;

const metric = z.strictObject({
  command: text.describe("A shell command, run from the top of the repo."),
  better: oneOf(METRIC_AIMS).default("time").describe("Less time, or a lower or higher last number in its output."),
});
export type Metric = z.infer<typeof metric>;

const reference = z.union([text, z.strictObject({ file: text, when: applies, otherwise: text.optional() })]);

const MAX_SUMMARY = 120;

export const taskSchema = z
  .strictObject({
    id: text.refine(isTaskId, "expected lower-case words joined by hyphens"),
    name: text.default("").describe("Shown in titles. By default, the id in words."),
    summary: text.default("").describe("The aim, in one line. By default, the start of the instructions."),
    category: oneOf(CATEGORIES),
    output_mode: oneOf(["pr", "issue"]),
    cost_tier: oneOf(COST_TIERS),
    cooldown_hours: numeric(z.number().min(0)),
    instructions: text.describe("The brief that the agent gets."),
    references: list(reference).default([]).describe("Files from references/, put into the prompts whole."),
    applies: applies.prefault({}).describe("Every key that is given must hold."),
    probe: z
      .preprocess((value) => (typeof value === "string" ? { kind: value } : value), probe)
      .optional()
      .describe("A free look that decides whether to spend, and goes into the prompt."),
    proof: oneOf(["failing-test", "faster", "smaller", "repeated-runs", "experiment"])
      .optional()
      .describe("What the program itself must see before it publishes."),
    metric: metric.optional().describe("What `proof: faster` measures. By default, the agent names a command."),
    trials: whole(1, 50).optional().describe("With `proof: faster`: try this many changes, and keep only the gains."),
    reports_rest: flag.default(false).describe("A change task also reports what it found and did not fix."),
    sensitive: flag.default(false).describe("Its findings are never public."),
    names_people: flag.default(false).describe("Its report names contributors, so it stays on this machine."),
    product: oneOf(["findings", "document"]).default("findings").describe("What an issue task delivers."),
    lifts: oneOf(LIFTABLE_RULES).optional().describe("The one rule on diffs that this task's job needs lifted."),
    builtin: oneOf(["bus-factor", "knowledge-silo", "fixer"])
      .optional()
      .describe("Done by the program, with no model."),
  })
  .superRefine((task, context) => {
    const needs = {
      proof: task.proof && PROOF_MODES[task.proof],
      product: task.product === "document" && "issue",
      lifts: task.lifts && "pr",
      reports_rest: task.reports_rest && "pr",
      probe: (task.probe?.kind === "linter" || task.probe?.kind === "outdated") && "pr",
      builtin: task.builtin && (task.builtin === "fixer" ? "pr" : "issue"),
    };
    for (const [key, mode] of Object.entries(needs)) {
      if (mode && mode !== task.output_mode) {
        context.addIssue({ code: "custom", path: [key], message: `expected only with output_mode: ${mode}` });
      }
    }
    for (const key of ["metric", "trials"] as const) {
      if (task[key] && task.proof !== "faster") {
        context.addIssue({ code: "custom", path: [key], message: "expected only with proof: faster" });
      }
    }
    if (task.probe?.kind === "outdated" && task.lifts !== "dependencies") {
      context.addIssue({ code: "custom", path: ["probe"], message: "expected only with lifts: dependencies" });
    }
  })
  .overwrite((task) => ({
    ...task,
    name: task.name || inWords(String(task.id)),
    summary: task.summary || firstSentence(String(task.instructions)),
  }));

export type Task = z.infer<typeof taskSchema>;

export function isTaskId(id: string): boolean {
  return /^[a-z0-9]+(-[a-z0-9]+)*$/.test(id);
}

/** Every reference that the task may load, in any repo. */
export function referenceFiles(task: Task): string[] {
  return task.references.flatMap((entry) =>
    typeof entry === "string" ? [entry] : [entry.file, ...(entry.otherwise ? [entry.otherwise] : [])],
  );
}

function inWords(id: string): string {
  return id.replaceAll("-", " ").replace(/^./, (first) => first.toUpperCase());
}

function firstSentence(instructions: string): string {
  const [sentence = ""] = instructions.split(/(?<=[.!?])\s|\n\s*\n/, 1);
  const line = sentence.replace(/\s+/g, " ");
  return line.length > MAX_SUMMARY ? `${line.slice(0, MAX_SUMMARY - 1)}…` : line;
}
