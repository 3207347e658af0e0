import { join } from "node:path";
import type { Env, Home } from "../config/home.ts";
import type { Job, Position } from "../model/job.ts";
import type { Repo } from "../model/repo.ts";
import { createFiles, repoSlug } from "./files.ts";
import { createGit, type Git } from "./git.ts";
import { createInstallCache } from "./install-cache.ts";
import { createMirror, type Mirror } from "./mirror.ts";
import { createRemote } from "./remote.ts";
import { createWorkspace, ensureJobRepo, type Workspace } from "./workspace.ts";

/** The mirrors and job workspaces of one shift. */
export interface Workspaces {
  mirror(repo: Repo): Promise<Mirror>;
  /** Opens a job's workspace where its journal left it, or else at its start. */
  open(job: Job, position: Position | undefined): Promise<OpenWorkspace>;
}

export interface OpenWorkspace {
  workspace: Workspace;
  /** Removes the checkout, and frees its folder for another job. */
  release(): Promise<void>;
}

interface Needs {
  home: Home;
  env: Env;
  signal: AbortSignal;
  authorization(repo: Repo): Promise<string | undefined>;
}

export function jobGitDir(home: Home, job: string): string {
  return join(home.jobs, `${job}.git`);
}

export function createWorkspaces({ home, env, signal, authorization }: Needs): Workspaces {
  const tools = { git: createGit(env), files: createFiles(env) };
  const mirrors = new Map<string, Mirror>();
  const slotsInUse = new Set<string>();

  const mirror = async (repo: Repo): Promise<Mirror> => {
    const slug = repoSlug(repo);
    const remote = createRemote(repo, { env, signal, authorization: await authorization(repo) });
    const found = mirrors.get(slug) ?? createMirror(join(home.mirrors, `${slug}.git`), repo, { ...tools, remote });
    mirrors.set(slug, found);
    return found;
  };

  // A repo's checkouts reuse the same few paths, because installed environments have their path built in.
  const takeSlot = (repo: Repo, number = 1): string => {
    const slot = `${repoSlug(repo)}-${number}`;
    if (slotsInUse.has(slot)) return takeSlot(repo, number + 1);
    slotsInUse.add(slot);
    return slot;
  };

  return {
    mirror,
    async open(job, position) {
      const source = await mirror(job.repo);
      const base = position?.base ?? (await source.update());
      const slot = takeSlot(job.repo);
      const cache = createInstallCache(join(home.installs, slot), tools.files);
      const parts = {
        ...tools,
        mirror: source,
        cache,
        gitDir: jobGitDir(home, job.id),
        root: join(home.checkouts, slot),
      };
      const git = await ensureJobRepo(parts);
      const start = position ?? (await startOf(job, base, { git, mirror: source, home }));
      const workspace = createWorkspace(start, git, parts);
      await workspace.setPosition(start);
      return { workspace, release: () => workspace.close().finally(() => slotsInUse.delete(slot)) };
    },
  };
}

async function startOf(
  { from }: Job,
  tip: string,
  { git, mirror, home }: { git: Git; mirror: Mirror; home: Home },
): Promise<Position> {
  if (!from) return { base: tip, head: tip };
  if ("job" in from) await git.text(["fetch", "--quiet", "--no-tags", jobGitDir(home, from.job), "+work:work"]);
  const head = "job" in from ? await git.text(["rev-parse", "work"]) : await mirror.update(from.branch);
  return { base: await git.text(["merge-base", tip, head]), head };
}
