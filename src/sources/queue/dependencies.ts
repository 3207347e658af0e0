import { usageError } from "../../model/errors.ts";
import type { Store } from "../../store/store.ts";
import { getPlan, isFinished, type Plan, type Standing, standingOf } from "./plans.ts";

/** All that a plan depends on, each after its own dependencies. A cycle is an error. */
export function ancestorsOf(store: Store, plan: Plan): Plan[] {
  const found = new Map<string, Plan>();
  const visit = (path: Plan[], { terms }: Plan): void => {
    for (const id of terms.deps) {
      const start = path.findIndex((one) => one.id === id);
      if (start >= 0) {
        const names = path.slice(start).map((one) => one.imported?.key ?? one.id);
        throw usageError(`The dependencies form a cycle: ${[...names, names[0]].join(" -> ")}`, "Drop one of them.");
      }
      const parent = found.has(id) ? undefined : getPlan(store, id);
      if (!parent) continue;
      visit([...path, parent], parent);
      found.set(id, parent);
    }
  };
  visit([plan], plan);
  return [...found.values()];
}

export function unfinishedParents(store: Store, { terms }: Plan): Standing[] {
  return terms.deps
    .flatMap((id) => getPlan(store, id) ?? [])
    .map((parent) => standingOf(store, parent))
    .filter((parent) => !isFinished(parent));
}
