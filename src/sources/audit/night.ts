import { Pause, type Recipe, type Step, type StepContext } from "../../pipeline/step.ts";
import { nightBudget, untilNextNight } from "../queue/budget.ts";

/** Holds an audit's agents to the night's budget. What one of them has left is still checked and committed. */
export function* withinNight(recipe: Recipe): Recipe {
  let state = recipe.next();
  while (!state.done) {
    const step = state.value;
    state = recipe.next(yield step.spends ? { ...step, perform: (context) => performWithin(step, context) } : step);
  }
  return state.value;
}

async function performWithin(step: Step, context: StepContext): Promise<unknown> {
  const night = () => nightBudget(context, context.clock(), context.job.id);
  return (
    untilNextNight(night(), true) ??
    step.perform({
      ...context,
      async runAgent(order) {
        const result = await context.runAgent({ ...order, limits: { tokens: night().tokens } });
        // It is done again next night, since a task that the budget cut short has not failed.
        const isCut = !(result instanceof Pause) && result.end === "stopped" && result.limit === "tokens";
        return (isCut && untilNextNight(night(), true)) || result;
      },
    })
  );
}
