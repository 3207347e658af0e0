import type { Offer } from "../../forge/forge.ts";
import type { StepContext } from "../../pipeline/step.ts";
import type { Parent } from "./input.ts";

function stateOf({ job }: Parent, offers: readonly Offer[]): Offer["state"] | undefined {
  return offers.find(({ kind, marker }) => kind === "pr" && marker.job === job)?.state;
}

/** Without those that the owner has merged, by themselves or inside a later plan's branch. */
export function unmerged(parents: readonly Parent[], offers: readonly Offer[]): Parent[] {
  const merged = parents.flatMap((parent) =>
    stateOf(parent, offers) === "merged" ? [parent.id, ...parent.after] : [],
  );
  return parents.filter(({ id }) => !merged.includes(id));
}

/** Why a plan must not go on: its branch would bring back work that the owner has turned down. */
export async function turnedDown(
  parents: readonly Parent[],
  offers: readonly Offer[],
  { job, workspace }: StepContext,
): Promise<string | undefined> {
  for (const parent of unmerged(parents, offers)) {
    const { id, branch = "" } = parent;
    if (stateOf(parent, offers) !== "closed") continue;
    // A local branch also reads as closed once the owner has added to it.
    if (job.repo.local && (await (await workspace()).mirror.remote.branches(branch)).has(branch)) continue;
    const fate = job.repo.local ? "branch was deleted" : "pull request was closed";
    return `It builds on ${id}, whose ${fate} unmerged. Restore that and retry, or change \`plan edit --after\`.`;
  }
  return undefined;
}
