import type { ForgeKind } from "./dialect.ts";
import { at, type RawRepo, sameName } from "./shapes.ts";

/** Gitea, and Forgejo, which keeps its API. */
export const gitea: ForgeKind = {
  tokenVariables: ["GITEA_TOKEN"],
  headers: { accept: "application/json" },
  paging: { sizeParam: "limit", size: 50, omitsLinks: true },
  writeGapMs: () => 0,
  gitOrigin: (apiUrl) => apiUrl.origin,
  authorParam: "created_by",
  asDraft: (title) => ({ title: `WIP: ${title}` }),
  listOwnOpenItems: ({ list }) => list.all("GET /repos/issues/search", { created: true, state: "open" }),

  async *listRepos({ api, list }, owner) {
    // Only the search can sort.
    const { id } = (await api.call<{ id: number }>("GET /users/{owner}", { owner })).data;
    const query = { uid: id, exclusive: true, sort: "updated", order: "desc" };
    yield* list.each<RawRepo>("GET /repos/search", query, { under: "data" });
  },

  async labelRefs({ list }, repo, names) {
    const labels = await list.all<{ id: number; name: string }>("GET /repos/{owner}/{repo}/labels", at(repo));
    return names.flatMap((name) => labels.find((label) => sameName(label.name, name))?.id ?? []);
  },
};
