import type { Repo } from "../model/repo.ts";
import type { ForgeKind } from "./dialect.ts";
import { unlessRefused } from "./failures.ts";
import type { Comment, Item, Threads } from "./forge.ts";
import { isWriteOf, ownMarker, type Session } from "./session.ts";
import { at, loginOf, type RawComment, type RawItem, sameName, toItem } from "./shapes.ts";

const ISSUES = "/repos/{owner}/{repo}/issues";
const POLL = { poll: true };
const VERDICTS: Record<string, Comment["verdict"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes-requested",
  REQUEST_CHANGES: "changes-requested",
};

export function createThreads(session: Session, kind: ForgeKind): Threads {
  const { api, list, viewer } = session;
  async function listOpenIssues(repo: Pick<Repo, "name">, filter: { labels?: string } = {}): Promise<Item[]> {
    const found = await list.all<RawItem>(`GET ${ISSUES}`, { ...at(repo), state: "open", ...filter }, POLL);
    return found.map((raw) => toItem(repo.name, raw)).filter((item) => item.kind === "issue");
  }

  return {
    listOpenIssues,

    async getItem(repo, number) {
      const reply = await unlessRefused(api.poll<RawItem>(`GET ${ISSUES}/{number}`, { ...at(repo), number }), 404, 410);
      // GitHub redirects to an issue that was moved, whose number would name another item here.
      return reply?.data.number === number ? toItem(repo.name, reply.data) : undefined;
    },

    async listLabelledIssues(repo, label) {
      const found = await listOpenIssues(repo, { labels: label });
      // Asked for a label that does not exist, Gitea lists every issue.
      return found.filter((item) => item.labels.some((name) => sameName(name, label)));
    },

    async listComments(repo, { kind: itemKind, number }) {
      const item = { ...at(repo), number };
      const login = await viewer();
      const conversation = await list.all<RawComment>(`GET ${ISSUES}/{number}/comments`, item, POLL);
      const comments = conversation.map((raw) => toComment("comment", raw, login));
      if (itemKind === "issue") return comments;
      const all = await list.all<RawComment>("GET /repos/{owner}/{repo}/pulls/{number}/reviews", item, POLL);
      // A token that shares its owner's login also sees the review that they are still writing.
      const unsent = new Set(all.filter((raw) => raw.state === "PENDING").map((raw) => raw.id));
      const reviews = all.filter((raw) => !unsent.has(raw.id));
      const lines = await kind.listLineComments(session, item, reviews);
      return [
        ...comments,
        ...reviews.map((raw) => toComment("review", raw, login)).filter(({ body, verdict }) => body || verdict),
        ...lines
          .filter((raw) => !unsent.has(raw.pull_request_review_id ?? 0))
          .map((raw) => toComment("line", raw, login)),
      ].sort((a, b) => a.createdAt - b.createdAt);
    },

    async ensureComment(repo, number, body) {
      const item = { ...at(repo), number };
      const login = await viewer();
      const isThisWrite = isWriteOf(body, login);
      const find = async (): Promise<RawComment | undefined> =>
        (await list.all<RawComment>(`GET ${ISSUES}/{number}/comments`, item)).find(isThisWrite);
      return toComment("comment", await api.ensure(find, `POST ${ISSUES}/{number}/comments`, { ...item, body }), login);
    },
  };
}

function toComment(kind: Comment["kind"], raw: RawComment, viewer: string): Comment {
  const createdAt = Date.parse(raw.submitted_at ?? raw.created_at);
  const updatedAt = Date.parse(raw.updated_at);
  return {
    id: `${kind}-${raw.id}`,
    kind,
    author: loginOf(raw.user),
    body: raw.body ?? "",
    url: raw.html_url,
    createdAt,
    editedAt: updatedAt > createdAt ? updatedAt : null,
    marker: ownMarker(raw, viewer),
    verdict: raw.dismissed ? undefined : VERDICTS[raw.state ?? ""],
    path: raw.path,
    line: raw.line ?? undefined,
  };
}
