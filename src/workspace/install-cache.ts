import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Files } from "./files.ts";

const DEPENDENCY_FOLDER = /(^|\/)(node_modules|\.yarn|\.pnp\.[\w.]+|\.venv|[\w.-]+\.egg-info|\.husky)(\/|$)/;

interface Entry {
  /** Stands for the install commands and the lockfiles. */
  key: string;
  tree: string;
  /** Whether other trees with the same key may use it. Never so for a tree that an agent changed. */
  shareable: boolean;
  /** What the install left in the checkout. */
  paths: string[];
  note: unknown;
}

interface Folders {
  dir: string;
  home: string;
}

/**
 * The last install for one checkout folder. It is saved before any agent or test runs and is only ever copied from,
 * so no job can spoil it for the next.
 */
export interface InstallCache {
  find(key: string, tree: string): Entry | undefined;
  save(entry: Entry, from: Folders): Promise<void>;
  restore(entry: Entry, to: Folders): Promise<void>;
}

export function createInstallCache(root: string, files: Files): InstallCache {
  const stored: Folders = { dir: join(root, "repo"), home: join(root, "home") };
  const entryFile = join(root, "entry.json");
  const copy = async (paths: string[], from: Folders, to: Folders): Promise<void> => {
    await files.remove(to.home);
    await files.copy(from.home, to.home);
    for (const path of paths) {
      const target = join(to.dir, path);
      // An agent's tree may have put a symlink where a parent folder was, or a file of its own in the way.
      if (!staysInside(to.dir, dirname(path))) continue;
      mkdirSync(dirname(target), { recursive: true });
      await files.remove(target);
      await files.copy(join(from.dir, path), target);
    }
  };
  return {
    find(key, tree) {
      const entry: Entry | undefined = existsSync(entryFile) ? JSON.parse(readFileSync(entryFile, "utf8")) : undefined;
      return entry?.key === key && (entry.shareable || entry.tree === tree) ? entry : undefined;
    },
    async save(entry, from) {
      await files.remove(entryFile, root, join(from.home, ".npm", "_cacache"));
      mkdirSync(stored.dir, { recursive: true });
      await copy(entry.paths, from, stored);
      // An install that also builds the repo's own code would be stale for any other tree.
      const shareable = entry.shareable && entry.paths.every((path) => DEPENDENCY_FOLDER.test(path));
      writeFileSync(`${entryFile}.partial`, JSON.stringify({ ...entry, shareable }));
      renameSync(`${entryFile}.partial`, entryFile);
    },
    async restore(entry, to) {
      utimesSync(root, new Date(), new Date());
      await copy(entry.paths, stored, to);
    },
  };
}

function staysInside(root: string, path: string): boolean {
  const full = join(root, path);
  return existsSync(full)
    ? realpathSync(full) === join(realpathSync(root), path).replace(/\/$/, "")
    : staysInside(root, dirname(path));
}
