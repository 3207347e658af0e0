import type { Env } from "../../config/home.ts";
import { flag } from "../../config/values.ts";
import type { Store } from "../../store/store.ts";
import { unfinishedParents } from "./dependencies.ts";
import type { Plan } from "./plans.ts";

/** Why a plan cannot be approved as it stands. */
export function unapprovable({ id, terms: { done } }: Plan): string | undefined {
  const remedy = `Give one with \`nightshift plan edit ${id} --done CMD\`.`;
  if (done.length === 0) return `It has no done-criterion. ${remedy}`;
  const prose = done.find(({ command }) => !command);
  return prose && `Its done-criterion "${prose.text}" is prose, and needs a command. ${remedy}`;
}

/** Why a risky plan may not run. */
export function locked({ id, terms, approval }: Plan, env: Env): string | undefined {
  if (terms.risk !== "risky" || approval?.unlocked) return undefined;
  if (flag.safeParse(env.NIGHT_SHIFT_UNLOCK_RISKY).data) return undefined;
  return `it is risky, and waits for \`nightshift plan approve ${id} --unlock\` or NIGHT_SHIFT_UNLOCK_RISKY=true`;
}

/** Why an approved plan does not start. `assumed` holds the plans that a dry run takes as done. */
export function heldBack(
  plan: Plan,
  { store, env }: { store: Store; env: Env },
  assumed: ReadonlySet<string> = new Set(),
): string | undefined {
  const parents = unfinishedParents(store, plan)
    .filter((parent) => !assumed.has(parent.plan.id))
    .map((parent) => `${parent.plan.id} (${parent.status})`);
  return locked(plan, env) ?? (parents.length > 0 ? `it waits for ${parents.join(", ")}` : undefined);
}
