import { existsSync, readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { type Home, packageDir } from "./home.ts";

/** Task files by id. The user's own add to ours, or replace one by name. */
export function findTaskFiles(home: Home): Map<string, string> {
  return findFiles(home, "tasks", /^[^.].*\.ya?ml$/i);
}

/** Reference files by name, without the extension. */
export function findReferenceFiles(home: Home): Map<string, string> {
  return findFiles(home, "references", /^[^.]/);
}

export function baseName(file: string): string {
  return parse(file).name.toLowerCase();
}

function findFiles(home: Home, folder: string, pattern: RegExp): Map<string, string> {
  const files = [packageDir(), home.dir]
    .map((root) => join(root, folder))
    .filter((dir) => existsSync(dir))
    .flatMap((dir) =>
      readdirSync(dir)
        .filter((name) => pattern.test(name))
        .map((name) => join(dir, name)),
    );
  return new Map(files.map((file) => [baseName(file), file]));
}
