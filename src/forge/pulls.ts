import type { Repo } from "../model/repo.ts";
import { readCi } from "./ci.ts";
import type { ForgeKind } from "./dialect.ts";
import { refused, unlessRefused } from "./failures.ts";
import type { PullRequest, PullRequests } from "./forge.ts";
import { mapFewAtOnce } from "./pace.ts";
import { ownMarker, type Session } from "./session.ts";
import { at, type RawPull, type RawRepo, toItem } from "./shapes.ts";

const MERGE_TRIES = 40;
const PULL = "/repos/{owner}/{repo}/pulls/{number}";
/** The pauses, in milliseconds, while the forge works out whether a pull request conflicts. */
const SETTLING = [200, 400, 800, 1600];

export function createPullRequests(session: Session, kind: ForgeKind): PullRequests {
  const { api, list, viewer } = session;
  const read = async (repo: Repo, number: number): Promise<RawPull> =>
    (await api.poll<RawPull>(`GET ${PULL}`, { ...at(repo), number })).data;

  async function getPullRequest(repo: Repo, number: number): Promise<PullRequest> {
    let raw = await read(repo, number);
    for (const ms of SETTLING) {
      if (raw.state !== "open" || kind.readMergeable(raw).settled) break;
      await api.pause(ms);
      raw = await read(repo, number);
    }
    // Once the branch is deleted, Gitea keeps its name only in the label.
    const branch = raw.head.ref.startsWith("refs/pull/") ? raw.head.label : raw.head.ref;
    const mergeable = raw.state === "open" ? kind.readMergeable(raw).mergeable : null;
    return { ...toItem(repo.name, raw), branch, head: raw.head.sha, draft: raw.draft === true, mergeable };
  }

  return {
    getPullRequest,
    readCi: (repo, commit) => readCi(session, kind, repo, commit),

    async listOthersChanges(repo) {
      const login = await viewer();
      const pulls = await list.all<RawPull>("GET /repos/{owner}/{repo}/pulls", { ...at(repo), state: "open" });
      const others = pulls.filter((raw) => !ownMarker(raw, login));
      return mapFewAtOnce(others, async (raw) => {
        type File = { filename: string; previous_filename?: string };
        const files = await list.all<File>(`GET ${PULL}/files`, { ...at(repo), number: raw.number }, { poll: true });
        const paths = files.flatMap(({ filename, previous_filename: from }) => (from ? [from, filename] : filename));
        return { ...toItem(repo.name, raw), files: paths };
      });
    },

    async merge(repo, number, head, options) {
      // This also waits for the conflict check, during which Gitea refuses to merge.
      if ((await getPullRequest(repo, number)).head !== head) return { outcome: "head-moved" };
      const settings = (await api.poll<RawRepo>("GET /repos/{owner}/{repo}", at(repo))).data;
      const { verb, params } = kind.mergeRequest(mergeMethod(settings, options?.keepCommits), head);
      const findMerged = async (): Promise<true | undefined> => {
        const raw = await read(repo, number);
        return raw.merged_at && raw.head.sha === head ? true : undefined;
      };
      for (let tries = 1; ; tries++) {
        try {
          await api.ensure(findMerged, `${verb} ${PULL}/merge`, { ...at(repo), number, ...params });
          return { outcome: "merged" };
        } catch (error) {
          if (!refused(error, 403, 405, 409, 422)) throw error;
          // Gitea checks for conflicts again whenever the base moves, and says so until it has.
          if (tries < MERGE_TRIES && /try again later/i.test(error.message)) {
            await api.pause(500);
            continue;
          }
          const moved = (await read(repo, number)).head.sha !== head;
          return moved ? { outcome: "head-moved" } : { outcome: "refused", reason: error.message };
        }
      }
    },

    async deleteBranch(repo, branch, head) {
      if (branch === repo.defaultBranch) return false;
      const params = { ...at(repo), branch };
      const findSettled = async (): Promise<"gone" | "kept" | undefined> => {
        type Tip = { object?: { sha: string }; commit?: { id: string } };
        const tip = (await unlessRefused(api.call<Tip>(kind.branchRoutes.read, params), 404))?.data;
        if (!tip) return "gone";
        return (tip.object?.sha ?? tip.commit?.id) === head ? undefined : "kept";
      };
      return (await api.ensure(findSettled, kind.branchRoutes.remove, params)) !== "kept";
    },
  };
}

function mergeMethod(settings: RawRepo, keepCommits = false): "squash" | "merge" | "rebase" {
  const mayMerge = settings.allow_merge_commit ?? settings.allow_merge_commits;
  if (settings.allow_squash_merge !== false && !(keepCommits && mayMerge)) return "squash";
  return mayMerge ? "merge" : "rebase";
}
