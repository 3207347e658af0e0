import { appendFileSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Position } from "../model/job.ts";
import type { Files } from "./files.ts";
import { AUTHOR, type Git } from "./git.ts";
import type { InstallCache } from "./install-cache.ts";
import type { Mirror } from "./mirror.ts";

/**
 * The disposable folder that agents and a repo's commands work in. Its `.git` is theirs, a copy that the host never
 * reads or runs again. The host sees the files only through the job's own git directory.
 */
export interface Checkout {
  dir: string;
  /** The private home. Installs leave their caches and environments here. */
  home: string;
  /** Empties the folder for an agent CLI's own state, and gives its path. */
  freshScratch(): Promise<string>;
  /** Makes the files exactly this commit's or tree's, plus what the install left. */
  moveTo(treeish: string): Promise<void>;
  /** Writes the files as they are now to the job's git directory, and gives their tree. */
  collect(): Promise<string>;
  /** Which of these paths `collect` leaves out. */
  ignored(paths: readonly string[]): Promise<string[]>;
  /** Takes the untracked files to be what the repo's own commands write, and has this job's `collect` leave them out. */
  noteByProducts(): Promise<void>;
  /** Says that a command ran, so the files are no longer known. */
  soil(): void;
  /** Says that an agent ran, so the installed dependencies are no longer to be trusted either. */
  distrust(): void;
  trusted(): boolean;
  /** The key of the install that it holds. */
  installed(): string | undefined;
  /** Removes installed dependencies, empties the home, and replaces a `.git` that an agent has had. */
  uninstall(): Promise<void>;
  /** Takes all untracked files and the home to be an install's result, and caches them. */
  keepInstall(install: { key: string; tree: string; shareable: boolean; note: unknown }): Promise<void>;
  /** Replaces the dependencies with a cached install, if there is one for this key and tree, and gives its note. */
  restoreInstall(key: string, tree: string): Promise<unknown>;
}

interface Parts {
  /** The folder that holds the checkout, its home and its scratch. */
  root: string;
  gitDir: string;
  mirror: Mirror;
  cache: InstallCache;
  git: Git;
  files: Files;
}

export async function createCheckout({ base }: Position, parts: Parts): Promise<Checkout> {
  const { root, gitDir, files, cache } = parts;
  const [dir, home, scratch] = [join(root, "repo"), join(root, "home"), join(root, "scratch")];
  const byProducts = join(gitDir, "info", "by-products");
  const git = parts.git.with(
    "--git-dir",
    gitDir,
    "--work-tree",
    dir,
    "-C",
    dir,
    "-c",
    `core.excludesFile=${byProducts}`,
  );
  await files.remove(root);
  mkdirSync(home, { recursive: true });
  await cloneForAgent(dir, base, parts);
  rmSync(join(gitDir, "index"), { force: true });
  await git.with("-c", "checkout.workers=0").text(["read-tree", "--reset", "-u", base]);
  copyFileSync(join(gitDir, "index"), join(dir, ".git", "index"));

  let at: string | undefined = base;
  let trusted = true;
  let install: { key: string; paths: string[] } | undefined;
  const excludes = (): string[] => (install?.paths ?? []).map(patternFor);
  const setInstall = (next: typeof install): void => {
    install = next;
    writeFileSync(join(gitDir, "info", "exclude"), excludes().join("\n"));
  };
  setInstall(undefined);
  // Git would run a nested repo's filters on the host.
  const removeNestedRepos = (): Promise<void> => files.removeMatching(dir, ["-mindepth", "2", "-iname", ".git"]);

  const checkout: Checkout = {
    dir,
    home,
    async freshScratch() {
      await files.remove(scratch);
      mkdirSync(scratch);
      return scratch;
    },
    async moveTo(treeish) {
      if (at === treeish) return;
      await removeNestedRepos();
      await git.text(["read-tree", "--reset", "-u", treeish]);
      await git.text(["clean", "-ffdxq", ...excludes().map((pattern) => `--exclude=${pattern}`)]);
      at = treeish;
    },
    async collect() {
      await removeNestedRepos();
      await git.text(["add", "--all"]);
      return git.text(["write-tree"]);
    },
    async ignored(paths) {
      const listed = await git.fields(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
      const isListed = (path: string): boolean =>
        listed.some((entry) => (entry.endsWith("/") ? `${path}/`.startsWith(entry) : path === entry));
      return paths.map((path) => relative(dir, resolve(dir, path))).filter(isListed);
    },
    async noteByProducts() {
      await removeNestedRepos();
      const paths = await git.fields(["ls-files", "-z", "--others", "--exclude-standard"]);
      appendFileSync(byProducts, paths.map((path) => `${patternFor(path)}\n`).join(""));
    },
    soil() {
      at = undefined;
    },
    distrust() {
      trusted = false;
    },
    trusted: () => trusted,
    installed: () => install?.key,
    async uninstall() {
      setInstall(undefined);
      await removeNestedRepos();
      await Promise.all([git.text(["clean", "-ffdxq"]), files.remove(home)]);
      mkdirSync(home);
      if (!trusted) {
        await files.remove(join(dir, ".git"));
        await cloneForAgent(dir, base, parts);
        copyFileSync(join(gitDir, "index"), join(dir, ".git", "index"));
      }
      trusted = true;
    },
    async keepInstall({ key, tree, shareable, note }) {
      await removeNestedRepos();
      const paths = (await git.fields(["ls-files", "-z", "--others", "--directory"])).map((path) =>
        path.replace(/\/$/, ""),
      );
      await cache.save({ key, tree, shareable, note, paths }, { dir, home });
      setInstall({ key, paths });
    },
    async restoreInstall(key, tree) {
      const entry = cache.find(key, tree);
      if (!entry) return undefined;
      await checkout.uninstall();
      await cache.restore(entry, { dir, home });
      setInstall(entry);
      return entry.note;
    },
  };
  return checkout;
}

/** An ignore pattern for just this path. */
function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[\] ]/g, "\\$&").replaceAll("\n", "?")}`;
}

/** The history, with the base checked out and no remote. The objects are copied: a hard link would reach the mirror. */
async function cloneForAgent(dir: string, base: string, { mirror, git }: Parts): Promise<void> {
  await mirror.exclusive(() =>
    git.text(["clone", "--quiet", "--bare", "--no-hardlinks", "--template=", mirror.dir, join(dir, ".git")]),
  );
  const config = `[core]\n\trepositoryformatversion = 0\n[user]\n\tname = ${AUTHOR.name}\n\temail = ${AUTHOR.email}\n`;
  writeFileSync(join(dir, ".git", "config"), config);
  await git.text(["--git-dir", join(dir, ".git"), "update-ref", "HEAD", base]);
}
