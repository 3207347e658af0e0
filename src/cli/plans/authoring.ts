import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { describeError, usageError } from "../../model/errors.ts";
import { count } from "../../model/words.ts";
import { type Context, openContext } from "../../shift/context.ts";
import { addPlan, editPlan } from "../../sources/queue/changes.ts";
import { findPlan, type Plan, savePlan, standingOf } from "../../sources/queue/plans.ts";
import { currentProgress } from "../../sources/queue/progress.ts";
import { headline, type Phase, type Terms, termsSchema, written } from "../../sources/queue/terms.ts";
import type { DefineCommand, Terminal } from "../command.ts";
import { allowedRepo, readYamlFile, withSources } from "./arguments.ts";
import { readPriority, type TermFlags, withFlags, withTermFlags } from "./flags.ts";
import { nextStep, planJson } from "./views.ts";

interface EditFlags extends TermFlags {
  file?: string;
  phase?: string;
  prompt?: string;
  run?: string;
}

export const defineAuthoring: DefineCommand = (plan, terminal) => {
  const add = plan
    .command("add")
    .description("Queue a plan. It runs once you approve it")
    .argument("<text...>", "what is to be done")
    .option("--repo <repo>", "OWNER/NAME or a path", ".");
  withTermFlags(add).action(async (words: string[], flags: TermFlags & { repo: string }) => {
    const context = openContext(terminal.env);
    const terms = withFlags({ what: words.join(" ") }, flags, terminal.cwd, context.clock());
    const added = queuePlan(context, await allowedRepo(flags.repo, terminal.cwd, context), terms, flags);
    if (flags.json) terminal.printJson({ id: added.id });
    else terminal.print(`Queued ${added.id}. ${nextStep(standingOf(context.store, added), context)}`);
  });

  const edit = plan
    .command("edit")
    .description("Change a plan, which takes its approval back. With no option, it opens your editor")
    .argument("<id>")
    .argument("[text...]", "what is to be done")
    .option("--phase <number>", "the phase that --prompt or --run replaces, or one past the last to add one")
    .option("--prompt <text>", "the phase's prompt for an agent")
    .option("--run <command>", "the phase's shell command")
    .option("--file <file>", "the whole plan as YAML, as `plan show --yaml` prints it");
  withTermFlags(edit).action((id: string, words: string[], flags: EditFlags) => change(id, words, flags, terminal));
};

export function queuePlan({ store, clock }: Context, repo: string, terms: Terms, flags: TermFlags): Plan {
  const priority = readPriority(flags.priority ?? "medium");
  return store.database.transaction(() => addPlan(store, { repo, terms, priority, createdAt: clock() }));
}

async function change(id: string, words: string[], flags: EditFlags, terminal: Terminal): Promise<void> {
  const context = openContext(terminal.env);
  const { store, clock } = context;
  const before = findPlan(store, id);
  const priority = flags.priority === undefined ? undefined : readPriority(flags.priority);
  const save = (terms: Terms): Plan =>
    store.database.transaction(() => {
      const edited = editPlan(store, findPlan(store, before.id), terms);
      return priority ? savePlan(store, { ...edited, priority }) : edited;
    });

  const isBare = words.length === 0 && Object.keys(flags).every((flag) => flag === "json");
  const base = flags.file === undefined ? before.terms : readYamlFile(flags.file, terminal.cwd, termsSchema(clock()));
  const typed = { ...base, ...retold(base, words), ...withPhase(before, base, flags, context) };
  const after = isBare
    ? await inEditor(before, save, context, terminal)
    : save(withFlags(typed, flags, terminal.cwd, clock()));

  const standing = standingOf(store, after);
  const isEdited = after.revision !== before.revision;
  if (flags.json) terminal.printJson(planJson(standing, context));
  else if (!isEdited) terminal.print(priority ? `${after.id} has ${priority} priority.` : "Nothing changed.");
  else
    terminal.print(
      `Edited ${after.id}${before.approval ? ", which took its approval back" : ""}. ${nextStep(standing, context)}`,
    );
}

/** A title that was only the old text's first line follows the new text. */
function retold({ title, what }: Terms, words: string[]): Partial<Terms> {
  return words.length === 0 ? {} : { what: words.join(" "), title: title === headline(what) ? undefined : title };
}

/** Editing a phase that the plan step made makes all of those the plan's own. */
function withPhase(
  plan: Plan,
  terms: Terms,
  { phase, prompt, run }: EditFlags,
  { store }: Context,
): { phases?: Phase[] } {
  if ((phase ?? prompt ?? run) === undefined) return {};
  if (phase === undefined || (prompt === undefined) === (run === undefined))
    throw usageError("To change a phase, give --phase NUMBER, and either --prompt or --run", "");
  const phases = terms.phases.length > 0 ? terms.phases : currentProgress(store, standingOf(store, plan)).phases;
  const index = Number(phase) - 1;
  if (!Number.isInteger(index) || index < 0 || index > phases.length)
    throw usageError(`There is no phase ${phase}: ${plan.id} has ${count(phases.length, "phase")}`, "");
  return { phases: phases.toSpliced(index, 1, { ...phases[index], prompt, run }) };
}

async function inEditor(plan: Plan, save: (terms: Terms) => Plan, context: Context, terminal: Terminal): Promise<Plan> {
  const editor = terminal.env.VISUAL || terminal.env.EDITOR || (terminal.interactive && "vi");
  if (!editor) throw usageError("There is nothing to change", "Give an option, or set EDITOR. See `plan edit --help`.");
  const file = join(context.home.dir, "edits", `${plan.id}-${context.clock()}.yaml`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, stringify(written(plan.terms), { lineWidth: 0 }));
  try {
    // As git does it, so that the editor may have arguments.
    const { failed } = await execa("sh", ["-c", `${editor} "$1"`, "sh", file], { stdio: "inherit", reject: false });
    if (failed) throw new Error(`The editor (${editor}) failed`);
    const saved = save(withSources(readYamlFile(file, terminal.cwd, termsSchema(context.clock())), terminal.cwd));
    rmSync(file);
    return saved;
  } catch (error) {
    throw usageError(
      describeError(error),
      `Your text is kept: mend it, then \`nightshift plan edit ${plan.id} --file ${file}\`.`,
    );
  }
}
