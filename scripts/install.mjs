import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Installs a folder's locked packages, unless that was done since the lockfile last changed. */
export function installPackages(dir, ...options) {
  const modified = (file) => statSync(join(dir, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (modified("node_modules/.package-lock.json") >= modified("package-lock.json")) return;
  execFileSync(
    "npm",
    [
      "ci",
      "--include=dev",
      "--loglevel=error",
      "--fetch-retry-mintimeout=1000",
      "--fetch-retry-maxtimeout=3000",
      ...options,
    ],
    { cwd: dir, stdio: ["ignore", 2, 2] },
  );
}
