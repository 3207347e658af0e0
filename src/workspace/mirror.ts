import { existsSync, mkdirSync, renameSync, utimesSync } from "node:fs";
import { createMutex, type Mutex, once } from "../model/async.ts";
import type { Repo } from "../model/repo.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Files } from "./files.ts";
import type { Git } from "./git.ts";
import type { Remote } from "./remote.ts";
import { createSnapshot } from "./snapshot.ts";

/** A cached bare copy of a repo. Only the host sees it, and it holds nothing that an agent made. */
export interface Mirror {
  dir: string;
  remote: Remote;
  /** Fetches a branch, by default the repo's own, and gives its commit. */
  update(branch?: string): Promise<string>;
  snapshot(commit: string): Promise<Snapshot>;
  /** Held while objects are added or copied. */
  exclusive: Mutex;
}

export function createMirror(dir: string, repo: Repo, tools: { git: Git; files: Files; remote: Remote }): Mirror {
  const { files, remote } = tools;
  const git = tools.git.with("--git-dir", dir);
  const exclusive = createMutex();
  const prepare = once(() => ensureBareRepo(dir, { git: tools.git, files }));
  let latest: Snapshot | undefined;
  return {
    dir,
    remote,
    exclusive,
    update: (branch) =>
      exclusive(async () => {
        await prepare();
        const source = branch ?? repo.defaultBranch;
        const ref = branch ? `refs/offered/${branch}` : "refs/heads/base";
        await remote.fetch(dir, [`+${source === "HEAD" ? source : `refs/heads/${source}`}:${ref}`]);
        // Its time says when it was last used, which is how old mirrors are found.
        utimesSync(dir, new Date(), new Date());
        return git.text(["rev-parse", "--verify", ref]);
      }),
    async snapshot(commit) {
      if (latest?.commit !== commit) latest = await createSnapshot(git, commit);
      return latest;
    },
  };
}

/** Makes a bare repo whole or not at all, or frees the locks that a killed git left in an existing one. */
export async function ensureBareRepo(
  dir: string,
  tools: { git: Git; files: Files },
  fill?: (dir: string) => void,
): Promise<void> {
  if (existsSync(dir)) return tools.files.removeMatching(dir, ["-type", "f", "-name", "*.lock"]);
  const partial = `${dir}.${process.pid}.partial`;
  mkdirSync(partial, { recursive: true });
  await tools.git.text(["init", "--quiet", "--bare", "--template=", "--initial-branch=base", partial]);
  fill?.(partial);
  renameSync(partial, dir);
}
