import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileChange } from "../model/change.ts";
import type { Position } from "../model/job.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { readChanges } from "./changes.ts";
import { type Checkout, createCheckout } from "./checkout.ts";
import type { Files } from "./files.ts";
import type { Git } from "./git.ts";
import type { InstallCache } from "./install-cache.ts";
import { ensureBareRepo, type Mirror } from "./mirror.ts";
import { createSnapshot } from "./snapshot.ts";

/** One job's commits, in a git directory that only the host sees, and its checkout. */
export interface Workspace {
  gitDir: string;
  git: Git;
  mirror: Mirror;
  position(): Position;
  /** Goes to commits that the git directory already holds. */
  setPosition(position: Position): Promise<void>;
  snapshot(commit: string): Promise<Snapshot>;
  /** The work so far, unless other commits are given. */
  changes(between?: Position): Promise<FileChange[]>;
  /** The work so far as a patch, for people and prompts. */
  diff(): Promise<string>;
  /** Stands for the work whatever base it is on. */
  patchId(): Promise<string>;
  treeOf(treeish: string): Promise<string>;
  /** Made on first use. */
  checkout(): Promise<Checkout>;
  /** Commits the checkout's files on top of the head. False when they are the same. */
  checkpoint(message: string): Promise<boolean>;
  /** Makes all work since `onto` one commit with this message. */
  squash(message: string, onto?: string): Promise<void>;
  /** The head's tree with some files replaced, or removed where the content is null. */
  overlay(files: readonly { path: string; content: Buffer | null }[]): Promise<string>;
  /** Replays the work on another base, and gives the paths in conflict. With any, nothing has moved. */
  rebase(base: string): Promise<string[]>;
  /** Removes the checkout. The commits stay. */
  close(): Promise<void>;
}

export interface WorkspaceParts {
  gitDir: string;
  /** The folder for the checkout, which no other running job has. */
  root: string;
  mirror: Mirror;
  cache: InstallCache;
  git: Git;
  files: Files;
}

/** Makes files go in and come out of a git directory byte for byte, whatever `.gitattributes` says. */
export function keepBytes(gitDir: string): void {
  mkdirSync(join(gitDir, "info"), { recursive: true });
  writeFileSync(join(gitDir, "info", "attributes"), "* -text -filter -ident -working-tree-encoding !diff !merge\n");
}

/** Borrows the mirror's objects. */
export async function ensureJobRepo({ gitDir, mirror, git, files }: WorkspaceParts): Promise<Git> {
  await ensureBareRepo(gitDir, { git, files }, (dir) => {
    keepBytes(dir);
    writeFileSync(join(dir, "objects", "info", "alternates"), `${join(mirror.dir, "objects")}\n`);
    if (existsSync(join(mirror.dir, "shallow"))) copyFileSync(join(mirror.dir, "shallow"), join(dir, "shallow"));
  });
  return git.with("--git-dir", gitDir);
}

export function createWorkspace(start: Position, git: Git, parts: WorkspaceParts): Workspace {
  const { gitDir, root, mirror, files } = parts;
  let position = start;
  let checkout: Checkout | undefined;
  // What an id names never changes.
  const trees = new Map<string, string>();
  const treeOf = async (treeish: string): Promise<string> => {
    const tree = trees.get(treeish) ?? (await git.text(["rev-parse", `${treeish}^{tree}`]));
    if (/^[0-9a-f]{40,}$/.test(treeish)) trees.set(treeish, tree);
    return tree;
  };
  const commit = async (tree: string, parent: string, message: string): Promise<void> =>
    workspace.setPosition({
      ...position,
      head: await git.text(["commit-tree", tree, "-p", parent], { input: message }),
    });

  const workspace: Workspace = {
    gitDir,
    git,
    mirror,
    position: () => position,
    async setPosition(next) {
      await git.text(["update-ref", "refs/heads/work", next.head]);
      if (next.base !== position.base) await workspace.close();
      position = next;
    },
    snapshot: (at) => (at === position.base ? mirror.snapshot(at) : createSnapshot(git, at)),
    changes: (between = position) => readChanges(git, between),
    diff: () =>
      git.with("-c", "core.bigFileThreshold=1m").text(["diff", "--find-renames", position.base, position.head]),
    async patchId() {
      const patch = await git.bytes(["diff", "--binary", "--unified=0", position.base, position.head]);
      return (await git.text(["patch-id", "--stable"], { input: patch })).slice(0, 20);
    },
    treeOf,
    async checkout() {
      checkout ??= await createCheckout(position, parts);
      return checkout;
    },
    async checkpoint(message) {
      const [tree, before] = await Promise.all([(await workspace.checkout()).collect(), treeOf(position.head)]);
      if (tree !== before) await commit(tree, position.head, message);
      return tree !== before;
    },
    squash: (message, onto = position.base) => commit(`${position.head}^{tree}`, onto, message),
    async overlay(replacements) {
      if (replacements.length === 0) return treeOf(position.head);
      const indexed = git.withIndex(join(gitDir, "overlay-index"));
      await indexed.text(["read-tree", position.head]);
      const entries = [];
      for (const { path, content } of replacements) {
        const listed = await git.text(["--literal-pathspecs", "ls-tree", position.base, "--", path]);
        const blob = await git.text(["hash-object", "-w", "--stdin"], { input: content ?? "" });
        entries.push(`${content ? listed.slice(0, 6) || "100644" : "0"} ${blob}\t${path}\0`);
      }
      await indexed.text(["update-index", "-z", "--index-info"], { input: entries.join("") });
      return indexed.text(["write-tree"]);
    },
    async rebase(base) {
      await workspace.close();
      mkdirSync(root, { recursive: true });
      for (const leftover of ["index", "rebase-merge"])
        rmSync(join(gitDir, leftover), { recursive: true, force: true });
      const host = git.with("--work-tree", root, "-C", root);
      await host.text(["checkout", "--quiet", "--force", "--detach", position.head]);
      await host.text(["rebase", "--quiet", "--onto", base, position.base], { allow: [1] });
      const conflicts = await host.fields(["diff", "-z", "--name-only", "--diff-filter=U"]);
      const stopped = existsSync(join(gitDir, "rebase-merge"));
      if (!stopped) await workspace.setPosition({ base, head: await host.text(["rev-parse", "HEAD"]) });
      await workspace.close();
      return stopped && conflicts.length === 0 ? ["(the rebase stopped)"] : conflicts;
    },
    async close() {
      checkout = undefined;
      if (existsSync(root)) await files.remove(root);
    },
  };
  return workspace;
}
