import type { Ending } from "../../model/job.ts";
import { MINUTE } from "../../model/time.ts";
import { Pause, type Recipe, type Step, type StepContext } from "../../pipeline/step.ts";
import type { Verdict } from "../../pipeline/steps/gate.ts";
import { jobBudgets, nightBudget, untilNextNight } from "./budget.ts";
import { locked } from "./holds.ts";
import type { PlanInput } from "./input.ts";
import { withMounts } from "./mounts.ts";
import { getPlan } from "./plans.ts";

/** Steps that only write down or hand over what is done, which no budget or deadline holds back. */
const BOOKKEEPING = /^(start|gate|changes|failure|phases|phase-\w+|rules|commit|publish|report)$/;

/** Holds every step of a recipe to the approval, the deadline and the budgets, and ends it when the gate says stop. */
export function* guarded(recipe: Recipe, input: PlanInput): Recipe {
  let state = recipe.next();
  while (!state.done) {
    const step = state.value;
    const result = yield { ...step, perform: (context) => performWithin(step, input, context) };
    const { halted, stop, green } = (result ?? {}) as Partial<Verdict & { halted: string }>;
    const reason = halted ?? (step.name === "gate" && !green ? stop : undefined);
    if (reason) return { outcome: "partial", reason: `${reason}.` } satisfies Ending;
    state = recipe.next(result);
  }
  return state.value;
}

async function performWithin(step: Step, { revision, terms }: PlanInput, context: StepContext): Promise<unknown> {
  const { store, job, config, env, clock } = context;
  const plan = getPlan(store, job.task);
  if (plan?.revision !== revision) return { halted: `The plan was ${plan ? "edited" : "removed"}` };
  const lock = locked(plan, env);
  if (lock) return new Pause("waiting", lock);
  if (BOOKKEEPING.test(step.name)) return step.perform(context);

  const untilDeadline = terms.deadline ? Date.parse(terms.deadline) - clock() : Infinity;
  const own = jobBudgets(terms, store.journal.of(job.id), config);
  const halted =
    untilDeadline <= 0 ? "The deadline has passed" : own.map(({ spent }) => spent(step.spends === true)).find(Boolean);
  if (halted) return { halted };
  const night = nightBudget(context, clock(), job.id);
  const nightOver = untilNextNight(night, step.spends === true);
  if (nightOver) return nightOver;

  const ms = Math.min(untilDeadline, ...own.map((left) => left.ms));
  const limits = {
    tokens: Math.min(night.tokens, ...own.map((left) => left.tokens)),
    totalMs: Math.min(ms, night.ms),
    contextShare: config.plans.context_percent / 100,
  };
  // The night's end cuts no command and no verdict short, since that would count against the work.
  const judging = { tokens: Math.min(...own.map((left) => left.tokens)), totalMs: ms };
  const command_minutes = Math.min(config.limits.command_minutes, ms / MINUTE);
  return step.perform({
    ...context,
    config: { ...config, limits: { ...config.limits, command_minutes } },
    async runAgent(order) {
      const edits = order.access === "write";
      const result = await context.runAgent({
        ...(await withMounts(order, terms, context)),
        provider: order.provider ?? terms.agent,
        limits: edits ? limits : judging,
      });
      // A phase is long, so what it has edited when quota or a signal stops it is kept, and handed over like a full context.
      const isKept = result instanceof Pause && edits && (await (await context.workspace()).checkpoint(step.name));
      return isKept ? { end: "stopped", limit: "context", detail: result.ending.reason, tokens: null } : result;
    },
  });
}
