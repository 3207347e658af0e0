import { suggest } from "../../config/messages.ts";
import { describeError, reachOf, usageError } from "../../model/errors.ts";
import { type Context, openContext } from "../../shift/context.ts";
import { approvePlan, removePlan, retryPlan } from "../../sources/queue/changes.ts";
import { scratchpadDir } from "../../sources/queue/mounts.ts";
import { allStandings, findPlan, type Plan, savePlan, standingOf } from "../../sources/queue/plans.ts";
import { currentProgress } from "../../sources/queue/progress.ts";
import { PRIORITIES } from "../../sources/queue/terms.ts";
import { createFiles } from "../../workspace/files.ts";
import type { DefineCommand, Terminal } from "../command.ts";
import { readPriority } from "./flags.ts";
import { nextStep, planJson } from "./views.ts";

interface Options {
  unlock?: boolean;
  fresh?: boolean;
  json?: boolean;
}

export const defineManaging: DefineCommand = (plan, terminal) => {
  /** Changes one plan, and prints what `say` makes of it. */
  function change(
    id: string,
    { json }: Options,
    apply: (plan: Plan, context: Context) => Plan,
    say: Say,
  ): Context & { id: string } {
    const context = openContext(terminal.env);
    const changed = context.store.database.transaction(() => apply(findPlan(context.store, id), context));
    if (json) terminal.printJson(planJson(standingOf(context.store, changed), context));
    else terminal.print(say(changed, context));
    return { ...context, id: changed.id };
  }

  plan
    .command("approve")
    .description("Let plans run as they stand")
    .argument("<id...>", "or `all`, for every pending plan")
    .option("--unlock", "let a risky plan run too")
    .option("--json", "print JSON")
    .action((ids: string[], options: Options) => approve(ids, options, terminal));

  plan
    .command("priority")
    .description("Move a plan in the queue. Its approval stands")
    .argument("<id>")
    .argument("<priority>", PRIORITIES.join(", "))
    .option("--json", "print JSON")
    .action((id: string, typed: string, options: Options) => {
      const priority = readPriority(typed);
      const say: Say = (changed) => `${changed.id} has ${priority} priority.`;
      change(id, options, (found, { store }) => savePlan(store, { ...found, priority }), say);
    });

  plan
    .command("retry")
    .description("Queue a partial, blocked or failed plan again, from the phase that failed")
    .argument("<id>")
    .option("--fresh", "start from the first phase, without the earlier work")
    .option("--json", "print JSON")
    .action(async (id: string, options: Options) => {
      const fresh = options.fresh === true;
      const done = change(
        id,
        options,
        (found, { store, clock }) => retryPlan(store, found, { fresh, now: clock() }),
        sayRetry,
      );
      if (fresh) await createFiles(done.env).remove(scratchpadDir(done.home, done.id));
    });

  plan
    .command("remove")
    .description("Take a plan off the queue. Its jobs and branches stay")
    .argument("<id>")
    .option("--json", "print JSON")
    .action(async (id: string, { json }: Options) => {
      const { store, home, env } = openContext(terminal.env);
      const found = findPlan(store, id);
      store.database.transaction(() => removePlan(store, found));
      await createFiles(env).remove(scratchpadDir(home, found.id));
      if (json) terminal.printJson({ id: found.id });
      else terminal.print(`Removed ${found.id}.`);
    });
};

type Say = (plan: Plan, context: Context) => string;

const sayRetry: Say = (plan, context) => {
  const standing = standingOf(context.store, plan);
  const { phases, checkpoints } = currentProgress(context.store, standing);
  const isAtGate = phases.length > 0 && checkpoints.length === phases.length;
  const from = isAtGate ? "its gate" : `phase ${checkpoints.length + 1}`;
  return `${plan.id} will go on from ${from}. ${nextStep(standing, context)}`;
};

/** With `all`, a plan that cannot be approved is named and left, and the rest go ahead. */
function approve(ids: string[], { unlock = false, json }: Options, terminal: Terminal): void {
  const context = openContext(terminal.env);
  const { store, clock } = context;
  const isAll = ids.length === 1 && ids[0]?.toLowerCase() === "all";
  if (isAll && unlock) throw usageError("A risky plan is unlocked by name", "Give its id in place of `all`.");
  const refusals: string[] = [];
  const approved = store.database.transaction(() => {
    const pending = (): Plan[] => allStandings(store).flatMap(({ plan, status }) => (status === "pending" ? plan : []));
    return (isAll ? pending() : ids.map((id) => findPlan(store, id))).flatMap((plan) => {
      try {
        checkAgents(plan, context);
        return standingOf(store, approvePlan(store, plan, { unlock, now: clock() }));
      } catch (error) {
        if (!isAll || reachOf(error) !== "usage") throw error;
        refusals.push(describeError(error));
        return [];
      }
    });
  });
  if (json) terminal.printJson(approved.map((standing) => planJson(standing, context)));
  else for (const one of approved) terminal.print(`Approved ${one.plan.id}. ${nextStep(one, context)}`.trim());
  if (approved.length === 0 && refusals.length > 0) throw usageError(refusals.join("\n"), "");
  for (const refusal of refusals) terminal.warn(`nightshift: ${refusal}`);
  if (approved.length === 0 && !json) terminal.print("No plan awaits approval.");
}

function checkAgents({ id, terms }: Plan, { config, home }: Context): void {
  const known = config.providers.map(({ name, kind }) => name ?? kind);
  const unknown = [terms, ...terms.phases].find(({ agent }) => agent && !known.includes(agent))?.agent;
  if (unknown)
    throw usageError(
      `${id} names the agent "${unknown}", and no provider in ${home.config} has that name${suggest(unknown, known)}`,
      "",
    );
}
