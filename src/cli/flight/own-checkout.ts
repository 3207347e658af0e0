import { createHash } from "node:crypto";
import { existsSync, linkSync, lstatSync, renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { execa } from "execa";
import type { Env, Home } from "../../config/home.ts";
import { usageError } from "../../model/errors.ts";
import { createFiles } from "../../workspace/files.ts";
import { createGit, type Git, toolFailure } from "../../workspace/git.ts";
import { ensureBareRepo } from "../../workspace/mirror.ts";
import { keepBytes } from "../../workspace/workspace.ts";

/** Where `flight export` writes. It is no part of the tree, or exporting would make every receipt stale. */
export const EXPORT_FOLDER = ".nightshift/flights";

/** The user's checkout. Its files are hashed into a git directory of ours, so their repo is only ever read. */
export interface OwnCheckout {
  root: string;
  /** Holds every tree that `tree` has given. */
  git: Git;
  /** The files as they are now, committed or not, without those that git ignores. */
  tree(): Promise<string>;
  changedFiles(from: string, to: string): Promise<string[]>;
}

export async function openOwnCheckout(cwd: string, env: Env, home: Home): Promise<OwnCheckout> {
  const found = await usersGit(cwd, env, ["rev-parse", "--show-toplevel"]).catch((error: Error) => {
    throw usageError(`${cwd} is not in a git checkout (${error.message})`, "Go to one, or run `git init`.");
  });
  const root = found.toString().replace(/\n$/, "");
  const gitDir = join(home.dir, "recorder", `${createHash("sha256").update(root).digest("hex").slice(0, 16)}.git`);
  const git = createGit(env).with("--git-dir", gitDir);
  const ours = [EXPORT_FOLDER, relative(root, home.dir)].map((folder) => `${asBytes(folder)}/`);

  async function tree(): Promise<string> {
    if (!existsSync(gitDir)) await ensureBareRepo(gitDir, { git: createGit(env), files: createFiles(env) }, keepBytes);
    const paths = (await listFiles(root, env)).filter((path) => !ours.some((folder) => path.startsWith(folder)));
    // Two commands may run at once. A link, unlike a copy, keeps the time by which git spots a same-second edit.
    const [shared, own] = [join(gitDir, "index"), join(gitDir, `index-${process.pid}`)];
    for (const leftover of [own, `${own}.lock`]) rmSync(leftover, { force: true });
    if (existsSync(shared)) linkSync(shared, own);
    const indexed = git.with("--work-tree", root, "-C", root).withIndex(own);
    const update = (options: string[], list: string[]): Promise<string> =>
      indexed.text(["update-index", ...options, "-z", "--stdin"], {
        input: Buffer.from(list.map((path) => `${path}\0`).join(""), "latin1"),
      });
    try {
      const present = new Set(paths);
      const gone = splitPaths(await indexed.bytes(["ls-files", "-z"])).filter((path) => !present.has(path));
      if (gone.length > 0) await update(["--force-remove"], gone);
      await update(["--add", "--remove", "--replace"], paths);
      const written = await indexed.text(["write-tree"]);
      if (existsSync(own)) renameSync(own, shared);
      return written;
    } finally {
      rmSync(own, { force: true });
    }
  }

  return {
    root,
    git,
    tree,
    changedFiles: async (from, to) =>
      from === to ? [] : git.fields(["diff", "-z", "--name-only", "--no-renames", from, to]),
  };
}

/** Files and symlinks, those of submodules and nested repos too. */
async function listFiles(dir: string, env: Env): Promise<string[]> {
  const listed = await usersGit(dir, env, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const paths: string[] = [];
  const links: string[] = [];
  for (const path of new Set(splitPaths(listed).map((name) => name.replace(/\/$/, "")))) {
    const full = Buffer.from(`${asBytes(dir)}/${path}`, "latin1");
    const stats = existsSync(full.subarray(0, full.lastIndexOf("/") + 1)) && lstatSync(full, { throwIfNoEntry: false });
    if (!stats) continue;
    if (stats.isSymbolicLink()) links.push(`${path}/`);
    if (stats.isFile() || stats.isSymbolicLink()) paths.push(path);
    else if (existsSync(`${full}/.git`))
      for (const inner of await listFiles(`${full}`, env)) paths.push(`${path}/${inner}`);
  }
  // Their index may still list the files of a folder that has become a link.
  return paths.filter((path) => !links.some((link) => path.startsWith(link)));
}

/** With the user's own config, which says what is ignored. */
async function usersGit(cwd: string, env: Env, args: string[]): Promise<Buffer> {
  const { GIT_DIR: _, GIT_INDEX_FILE: __, GIT_WORK_TREE: ___, ...own } = env;
  const options = { cwd, env: own, extendEnv: false, reject: false, stripFinalNewline: false };
  const result = await execa("git", ["-c", "core.fsmonitor=false", ...args], { ...options, encoding: "buffer" });
  if (result.failed) throw toolFailure("git", Buffer.from(result.stderr).toString() || (result.shortMessage ?? ""));
  return Buffer.from(result.stdout);
}

// Paths are kept as one character a byte, since a file's name need not be UTF-8.
function splitPaths(output: Buffer): string[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}

function asBytes(path: string): string {
  return Buffer.from(path).toString("latin1");
}
