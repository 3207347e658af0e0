import type { Repo } from "../../model/repo.ts";
import type { Ledger } from "../catalogue/attention/trace.ts";
import type { Demand } from "../source.ts";

const PREFIX = "swept:";

/** The commits of our merged pull requests whose branches have not been looked for yet. */
export function unswept(repo: string, ledger: Ledger, { store }: Demand): string[] {
  const swept = store.state.get<string[]>(PREFIX + repo) ?? [];
  return mergedHeads(ledger).filter((head) => !swept.includes(head));
}

/** Deletes the branches that hold exactly what we pushed and was merged. One that has moved since is a person's. */
export async function sweep(repo: Repo, ledger: Ledger, demand: Demand): Promise<void> {
  const heads = unswept(repo.name, ledger, demand);
  const [forge, mirror] = await Promise.all([demand.hostedForge(), demand.workspaces.mirror(repo)]);
  for (const [branch, head] of await mirror.remote.branches("nightshift/*")) {
    if (heads.includes(head) && (await forge.deleteBranch(repo, branch, head)))
      demand.log.info({ repo: repo.name, branch }, "merged branch deleted");
  }
  demand.store.state.set(PREFIX + repo.name, mergedHeads(ledger));
}

function mergedHeads({ traces }: Ledger): string[] {
  return traces.flatMap(({ state, head }) => (state === "merged" && head) || []);
}
