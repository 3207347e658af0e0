import { type Contract, type Criterion, labelOf, nameOf, type Recorded } from "./events.ts";

/** A change to the contract after work had started. */
export interface Goalpost {
  at: number;
  change: string;
  reason?: string;
  approved: boolean;
  /** The criterion that it removed or replaced. */
  dropped?: Criterion;
}

export function movedGoalposts(events: readonly Recorded[]): Goalpost[] {
  const moved: Goalpost[] = [];
  let before: Contract | undefined;
  let firstTree: string | undefined;
  let started = false;
  for (const event of events) {
    if (event.kind === "tree") {
      firstTree ??= event.tree;
      started ||= before !== undefined && event.tree !== firstTree;
    } else if (event.kind !== "contract") started ||= before !== undefined;
    else {
      const { at, reason, approved = false, contract } = event;
      if (before && started) moved.push(...compare(before, contract).map((one) => ({ ...one, at, reason, approved })));
      if (approved) for (const goalpost of moved) goalpost.approved = true;
      before = contract;
    }
  }
  return moved;
}

function compare(before: Contract, after: Contract): Pick<Goalpost, "change" | "dropped">[] {
  const missingFrom = (contract: Contract) => (criterion: Criterion) =>
    !contract.criteria.some(({ text, command }) => text === criterion.text && command === criterion.command);
  const added = after.criteria.filter(missingFrom(before));
  const replaced = before.criteria.filter(missingFrom(after)).map((dropped) => {
    const index = added.findIndex((one) => nameOf(one) === nameOf(dropped) || one.command === dropped.command);
    const [successor] = index < 0 ? [] : added.splice(index, 1);
    const fate = successor ? `became ${describe(successor)}` : "was removed";
    return { change: `The criterion ${describe(dropped)} ${fate}`, dropped };
  });
  const deadline = ({ deadline: at }: Contract): string => (at === undefined ? "none" : new Date(at).toISOString());
  const others = [
    ...added.map((criterion) => `The criterion ${describe(criterion)} was added`),
    before.goal !== after.goal && `The goal "${before.goal}" became "${after.goal}"`,
    before.deadline !== after.deadline && `The deadline moved from ${deadline(before)} to ${deadline(after)}`,
    ...compareLists("non-goal", before.nonGoals, after.nonGoals),
    ...compareLists("risk", before.risks, after.risks),
  ];
  return [...replaced, ...others.flatMap((change) => (change ? [{ change }] : []))];
}

function compareLists(noun: string, before: string[], after: string[]): string[] {
  return [
    ...before.filter((item) => !after.includes(item)).map((item) => `The ${noun} "${item}" was removed`),
    ...after.filter((item) => !before.includes(item)).map((item) => `The ${noun} "${item}" was added`),
  ];
}

function describe(criterion: Criterion): string {
  return `"${labelOf(criterion)}"`;
}
