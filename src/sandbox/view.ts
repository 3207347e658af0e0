import { join } from "node:path";
import { NightshiftError } from "../model/errors.ts";
import { isWithin, type Link, realPath, trace } from "./paths.ts";
import type { SandboxRequest } from "./sandbox.ts";

/** Settings files that may hold a registry token, relative to a toolchain's folder. */
const SETTINGS_BESIDE_TOOLS = ["etc/npmrc", "local/etc/npmrc", "pip.conf", "local/pip.conf"];

export interface Mount {
  path: string;
  access: "read" | "write" | "hidden";
}

/** All that a command sees of the host's files. Paths are real ones, and outer mounts come before inner ones. */
export interface View {
  mounts: Mount[];
  /** Symlinks on the way to a mount, which no mount holds itself. */
  links: Link[];
}

export interface Surroundings {
  /** The system's folders, the toolchains and the program. Those that do not exist are passed over. */
  tools: readonly string[];
  /** Closed even where a mount holds them, apart from what is asked for inside. */
  secret: readonly string[];
}

export function requestedPaths(request: SandboxRequest): string[] {
  return [request.home, ...request.writable, ...request.readable];
}

export function planView(request: SandboxRequest, { tools, secret }: Surroundings): View {
  const access = new Map<string, Mount["access"]>();
  const links = new Map<string, Link>();
  const holder = (path: string): Mount["access"] | undefined =>
    access.get(path) ?? (path === "/" ? undefined : holder(join(path, "..")));

  const shown = [...new Set(tools)].flatMap((path) => trace(path) ?? []);
  const toolPaths = shown.map(({ real }) => real);
  const closed = [...secret, ...toolPaths.flatMap((path) => SETTINGS_BESIDE_TOOLS.map((file) => join(path, file)))];
  const hidden = new Set(closed.flatMap((path) => trace(path)?.real ?? []));
  for (const path of [...toolPaths, ...hidden].sort(byDepth)) {
    if (hidden.has(path)) access.set(path, "hidden");
    else if (holder(path) !== "read") access.set(path, "read");
  }

  const requested = requestedPaths(request).map(realPath);
  for (const path of requestedPaths(request)) {
    const found = trace(path);
    if (!found) throw unusable(`${path} does not exist`);
    // A repo or an earlier step could have aimed such a link at anything on the host.
    const planted = found.links.find((link) => requested.some((folder) => isWithin(link.path, folder)));
    if (planted) throw unusable(`${planted.path} is a symlink that a repo or an agent could have made`);
    access.set(found.real, request.readable.includes(path) ? "read" : "write");
    shown.push(found);
  }

  const isOpen = (path: string): boolean => (holder(path) ?? "hidden") !== "hidden";
  for (const link of shown.flatMap((found) => found.links)) if (!isOpen(link.path)) links.set(link.path, link);
  const mounts = [...access].map(([path, access]) => ({ path, access })).sort((a, b) => byDepth(a.path, b.path));
  return {
    mounts: mounts.filter((mount) => mount.access !== "hidden" || isOpen(join(mount.path, ".."))),
    links: [...links.values()],
  };
}

function byDepth(a: string, b: string): number {
  return a.length - b.length;
}

function unusable(why: string): NightshiftError {
  return new NightshiftError({
    code: "sandbox-path",
    reach: "job",
    cause: `A path cannot be shown in the sandbox: ${why}`,
    remedy: "Name a real file or folder.",
  });
}
