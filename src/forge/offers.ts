import type { Repo } from "../model/repo.ts";
import type { Params } from "./api.ts";
import type { ForgeKind } from "./dialect.ts";
import { refused, unlessRefused } from "./failures.ts";
import type { HostedForge, Item, Offer } from "./forge.ts";
import { labelKeys } from "./labels.ts";
import { mapFewAtOnce } from "./pace.ts";
import { isWriteOf, ownMarker, type Session, SOME_APP } from "./session.ts";
import { at, type RawItem, toItem } from "./shapes.ts";

const UNPROVEN = "[unproven] ";
/** The title prefixes that stand in for a draft. */
const DRAFT_PREFIX = /^(\[unproven\]|WIP:) /;

type Offers = Pick<HostedForge, "listOffers" | "listOpenOffers" | "ensurePullRequest" | "ensureIssue" | "updateItem">;

export function createOffers(session: Session, kind: ForgeKind): Offers {
  const { api, list, viewer } = session;

  async function ownItems(repo: Repo, state: "open" | "all"): Promise<RawItem[]> {
    const login = await viewer();
    const author = login === SOME_APP ? {} : { [kind.authorParam]: login };
    return list.all("GET /repos/{owner}/{repo}/issues", { ...at(repo), state, ...author });
  }

  async function toOffers(items: RawItem[], repo?: Repo): Promise<Offer[]> {
    const login = await viewer();
    const offers = items.flatMap((raw) => {
      const marker = ownMarker(raw, login);
      const name = repo?.name ?? raw.repository?.full_name;
      return marker && name ? [{ ...toItem(name, raw), marker }] : [];
    });
    return offers.sort((a, b) => b.createdAt - a.createdAt || b.number - a.number);
  }

  async function ensureItem(repo: Repo, itemKind: Item["kind"], fields: Params & { body: string }): Promise<Item> {
    const isThisWrite = isWriteOf(fields.body, await viewer());
    const find = async (): Promise<RawItem | undefined> =>
      (await ownItems(repo, "all")).find((raw) => isThisWrite(raw) && toItem(repo.name, raw).kind === itemKind);
    return toItem(repo.name, await api.ensure(find, `POST ${routeOf(itemKind)}`, { ...at(repo), ...fields }));
  }

  return {
    listOffers: async (repo) => toOffers(await ownItems(repo, "all"), repo),

    async listOpenOffers(repos) {
      const [everywhere] = await Promise.all([unlessRefused(kind.listOwnOpenItems(session), 403, 404), viewer()]);
      if (everywhere) return toOffers(everywhere);
      const busy = repos.filter((repo) => repo.openItems > 0);
      return (await mapFewAtOnce(busy, async (repo) => toOffers(await ownItems(repo, "open"), repo))).flat();
    },

    async ensurePullRequest(repo, { branch, title, body, draft }) {
      const pull = { head: branch, base: repo.defaultBranch, title, body };
      if (!draft) return ensureItem(repo, "pr", pull);
      try {
        return await ensureItem(repo, "pr", { ...pull, ...kind.asDraft(title) });
      } catch (error) {
        // Some plans have no drafts in private repos.
        if (!refused(error, 422)) throw error;
        return ensureItem(repo, "pr", { ...pull, title: prefixed(UNPROVEN, title) });
      }
    },

    async ensureIssue(repo, { title, body, labels = [] }) {
      const refs = labels.length > 0 ? { labels: await labelKeys(session, kind, repo, labels) } : {};
      return ensureItem(repo, "issue", { title, body, ...refs });
    },

    async updateItem(repo, item, change) {
      // A new title must not turn a draft into a pull request that looks proven.
      const prefix = (item.kind === "pr" && DRAFT_PREFIX.exec(item.title)?.[0]) || "";
      const title = change.title === undefined ? {} : { title: prefixed(prefix, change.title) };
      await api.call(`PATCH ${routeOf(item.kind)}/{number}`, { ...at(repo), number: item.number, ...change, ...title });
    },
  };
}

function routeOf(kind: Item["kind"]): string {
  return `/repos/{owner}/{repo}/${kind === "pr" ? "pulls" : "issues"}`;
}

/** Stays within the 256 characters that a title may have. */
function prefixed(prefix: string, title: string): string {
  return title.startsWith(prefix) ? title : [...(prefix + title)].slice(0, 256).join("");
}
