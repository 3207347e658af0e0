import type { ForgeKind } from "./dialect.ts";
import { refused, unlessRefused } from "./failures.ts";
import { mapFewAtOnce } from "./pace.ts";
import { at, loginOf, type RawComment, type RawRepo, type RawUser } from "./shapes.ts";

/** Gitea, and Forgejo, which keeps its API. */
export const gitea: ForgeKind = {
  tokenVariables: ["GITEA_TOKEN"],
  headers: { accept: "application/json" },
  paging: { sizeParam: "limit", size: 50, omitsLinks: true },
  writeGapMs: () => 0,
  gitOrigin: (apiUrl) => apiUrl.origin,
  authorParam: "created_by",
  asDraft: (title) => ({ title: `WIP: ${title}` }),
  labelKey: "id",
  inheritedLabelsRoute: "GET /orgs/{owner}/labels",
  mergeRequest: (method, head) => ({ verb: "POST", params: { Do: method, head_commit_id: head } }),
  // Gitea says false for every draft, and also while it is still checking.
  readMergeable: ({ draft, mergeable = null }) =>
    draft ? { mergeable: null, settled: true } : { mergeable, settled: mergeable === true },
  branchRoutes: {
    read: "GET /repos/{owner}/{repo}/branches/{branch}",
    remove: "DELETE /repos/{owner}/{repo}/branches/{branch}",
  },
  listOwnOpenItems: ({ list }) => list.all("GET /repos/issues/search", { created: true, state: "open" }),

  async *listRepos({ api, list }, owner) {
    // Only the search can sort.
    const { id } = (await api.call<{ id: number }>("GET /users/{owner}", { owner })).data;
    const query = { uid: id, exclusive: true, sort: "updated", order: "desc" };
    yield* list.each<RawRepo>("GET /repos/search", query, { under: "data" });
  },

  async listLineComments({ list }, pull, reviews) {
    const route = "GET /repos/{owner}/{repo}/pulls/{number}/reviews/{id}/comments";
    const commented = reviews.filter((review) => review.comments_count);
    const comments = await mapFewAtOnce(commented, ({ id }) =>
      list.all<RawComment & { position: number }>(route, { ...pull, id }),
    );
    return comments.flat().map((comment) => ({ ...comment, line: comment.position || null }));
  },

  async listEvents({ list }, issue) {
    type Entry = { type: string; user: RawUser; body: string; created_at: string; label: { name: string } | null };
    const entries = await list.all<Entry>("GET /repos/{owner}/{repo}/issues/{number}/timeline", issue);
    return entries.map(({ type, user, body, created_at, label }) => {
      const names: Record<string, string> = {
        label: body === "1" ? "labeled" : "unlabeled",
        change_title: "renamed",
        close: "closed",
      };
      return { event: names[type] ?? type, by: loginOf(user), at: Date.parse(created_at), label: label?.name };
    });
  },

  async listWriters({ api, list }, repo) {
    // A person's repo has no teams. In an organisation's, those who may only read can be assignees too.
    if (await unlessRefused(api.call("GET /repos/{owner}/{repo}/teams", at(repo)), 405)) return undefined;
    return (await list.all<RawUser>("GET /repos/{owner}/{repo}/assignees", at(repo))).map(loginOf);
  },

  async ensureAttachment({ api, list }, issue, { name, content }) {
    type Asset = { name: string; size: number; browser_download_url: string };
    const path = "/repos/{owner}/{repo}/issues/{number}/assets";
    const find = async (): Promise<Asset | undefined> =>
      (await list.all<Asset>(`GET ${path}`, issue)).find(
        (asset) => asset.name === name && asset.size === content.length,
      );
    const form = new FormData();
    form.set("attachment", new Blob([content]), name);
    // Octokit would label the form as JSON.
    const encoded = new Response(form);
    const headers = { "content-type": encoded.headers.get("content-type") };
    const data = Buffer.from(await encoded.arrayBuffer());
    try {
      return {
        url: (await api.ensure(find, `POST ${path}{?name}`, { ...issue, name, headers, data })).browser_download_url,
      };
    } catch (error) {
      if (!refused(error, 403, 404, 413, 422)) throw error;
      return { unavailable: error.message };
    }
  },
};
