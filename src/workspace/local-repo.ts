import { existsSync, realpathSync } from "node:fs";
import { NightshiftError } from "../model/errors.ts";
import type { Repo } from "../model/repo.ts";
import type { Git } from "./git.ts";

/** Describes the repo that holds `path`. Only its refs are read, never its work tree. */
export async function findLocalRepo(path: string, hostGit: Git, preferredBranch?: string): Promise<Repo> {
  const fault = (cause: string, remedy: string): NightshiftError =>
    new NightshiftError({ code: "bad-repo", reach: "job", cause: `${path} ${cause}`, remedy });
  if (!existsSync(path)) throw fault("does not exist", "Check the path.");
  const git = hostGit.with("-C", path);
  const ask = (...args: string[]): Promise<string> => git.text(args, { allow: [1, 128] });

  const [gitDir, top, current, listed] = await Promise.all([
    git.text(["rev-parse", "--absolute-git-dir"]).catch((error: unknown) => {
      const isOurs = error instanceof NightshiftError && error.reach === "job";
      if (!isOurs) throw error;
      throw /dubious ownership/.test(error.message)
        ? fault("belongs to another user", "Run Nightshift as its owner.")
        : fault("is not a git repository", "Name a repo's folder, or run `git init` there.");
    }),
    ask("rev-parse", "--show-toplevel"),
    ask("symbolic-ref", "--quiet", "--short", "HEAD"),
    ask("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes/origin/HEAD"),
  ]);
  // The owner may be on a branch of their own; work starts from the branch that others would see.
  const published = /^refs\/remotes\/origin\/HEAD refs\/remotes\/origin\/(.+)$/m.exec(listed)?.[1];
  const branch = [preferredBranch, published, "main", "master", current].find(
    (name) => name && listed.includes(`refs/heads/${name} `),
  );
  if (!branch && !(await ask("rev-parse", "--quiet", "--verify", "HEAD")))
    throw fault("has no commits", "Make a first commit.");
  const name = realpathSync(top || gitDir);
  return { name, local: true, defaultBranch: branch ?? "HEAD", cloneUrl: name, isPrivate: true };
}
