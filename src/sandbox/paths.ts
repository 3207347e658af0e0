import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import which from "which";
import { NightshiftError } from "../model/errors.ts";

export interface Link {
  path: string;
  target: string;
}

/** True for the folder itself too. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** Relative entries are dropped: they would name whatever a checkout holds. */
export function pathEntries(path = "/usr/local/bin:/usr/bin:/bin"): string[] {
  const absolute = path.split(delimiter).filter((entry) => isAbsolute(entry));
  return [...new Set(absolute.map((entry) => resolve(entry)))];
}

export function findProgram(name: string, path: string | undefined): string | undefined {
  return which.sync(name, { path: pathEntries(path).join(delimiter) || "/dev/null", nothrow: true }) ?? undefined;
}

export function requireProgram(name: string, path: string | undefined, cwd: string): string {
  const found = findProgram(name.includes("/") ? resolve(cwd, name) : name, path);
  if (found) return found;
  throw new NightshiftError({
    code: "missing-program",
    reach: "job",
    cause: `The program "${name}" was not found, or is not executable`,
    remedy: "Install it, or add its folder to PATH and run `nightshift install` again.",
  });
}

/** Where a path really leads, and each symlink on the way. Undefined if nothing is there. */
export function trace(path: string): { real: string; links: Link[] } | undefined {
  if (!existsSync(path)) return undefined;
  const links: Link[] = [];
  const walk = (from: string, route: string): string =>
    route.split("/").reduce(
      (folder, name) => {
        const next = join(folder, name);
        if (!lstatSync(next).isSymbolicLink()) return next;
        const target = readlinkSync(next);
        links.push({ path: next, target });
        return walk(dirname(next), target);
      },
      isAbsolute(route) ? "/" : from,
    );
  return { real: walk("/", resolve(path)), links };
}

export function realPath(path: string): string {
  return trace(path)?.real ?? resolve(path);
}
