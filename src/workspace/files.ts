import { createHash } from "node:crypto";
import { existsSync, rmdirSync, statfsSync } from "node:fs";
import { basename } from "node:path";
import type { Env } from "../config/home.ts";
import type { Repo } from "../model/repo.ts";
import { diskFull } from "../sandbox/output.ts";
import { toolFailure } from "./git.ts";

/** A repo's name as a file name: readable, and distinct for distinct repos. */
export function repoSlug({ name, local, cloneUrl }: Repo): string {
  const digest = createHash("sha256")
    .update(cloneUrl.toLowerCase())
    .update(local ? name : "")
    .digest("hex");
  return `${(local ? basename(name) : name).replace(/[^\w-]+/g, "-").slice(0, 60)}-${digest.slice(0, 6)}`;
}

/**
 * What ran on a full disk says nothing about the repo or the change. A tool that tidies up after itself frees some
 * room again, so its `complaint` counts too, unless there is plenty.
 */
export function refuseFullDisk(dir: string, complaint: string): void {
  const { bavail, bsize } = statfsSync(dir);
  const needed = /ENOSPC|No space left|Disk quota exceeded/i.test(complaint) ? 2 ** 31 : 2 ** 18;
  if (bavail * bsize < needed) throw diskFull(`${Math.round((bavail * bsize) / 2 ** 20)} MB are free`);
}

/** Whole-tree operations, left to the system's tools because they are many times quicker than Node's. */
export interface Files {
  remove(...paths: string[]): Promise<void>;
  /** Keeps modes, times and symlinks. `to` must not exist. */
  copy(from: string, to: string): Promise<void>;
  /** Deletes what `find` selects with these tests. */
  removeMatching(dir: string, tests: readonly string[]): Promise<void>;
}

export function createFiles(env: Env): Files {
  const run = async (tool: string, args: readonly string[]): Promise<void> => {
    const { execa } = await import("execa");
    const result = await execa(tool, args, {
      env: { PATH: `${env.PATH}:/usr/bin:/bin`, LC_ALL: "C" },
      extendEnv: false,
      reject: false,
    });
    if (result.failed) throw toolFailure(tool, result.stderr || (result.shortMessage ?? ""), result.signal);
  };
  // Go's module cache, for one, is made of read-only folders.
  const unlocking = (paths: string[], work: () => Promise<void>): Promise<void> =>
    work().catch(async () => {
      await run("chmod", ["-R", "u+rwX", ...paths.filter((path) => existsSync(path))]);
      await work();
    });
  return {
    async remove(...paths) {
      const left = paths.filter((path) => !removeAtOnce(path));
      if (left.length > 0) await unlocking(left, () => run("rm", ["-rf", ...left]));
    },
    copy: (from, to) => run("cp", ["-a", from, to]),
    removeMatching: (dir, tests) =>
      unlocking([dir], () => run("find", [dir, ...tests, "-prune", "-exec", "rm", "-rf", "{}", "+"])),
  };
}

/** True for a path that is missing or was an empty folder. Most are, and then no process need be started. */
function removeAtOnce(path: string): boolean {
  try {
    rmdirSync(path);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT";
  }
}
