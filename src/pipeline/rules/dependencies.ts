import type { FileChange } from "../../model/change.ts";
import { declaredDependencies, isLockfile, isManifest } from "../projects/manifests.ts";
import { type Fault, judgeEach, pathsOf, textOf } from "./rule.ts";

const SOURCES = /(^|\/)(\.gitmodules|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|pip\.conf|uv\.toml|nuget\.config)$/i;
const VENDORED = /^(vendor|third[_-]party)\/|(^|\/)\.yarn\//;

export function dependencyChanges(changes: readonly FileChange[]): Fault[] {
  // A dependency that moves from one manifest to another is not new.
  const known = new Set(
    changes
      .flatMap((change) => declaredDependencies(change.oldPath ?? change.path, textOf(change.before)) ?? [])
      .map(({ name, spec }) => `${name} ${spec}`),
  );
  return judgeEach(changes, (change) => {
    const paths = pathsOf(change);
    if (paths.some(isLockfile)) return "is a lockfile. Leave it as it was.";
    if (change.mode === "160000") return "is a submodule or a nested git repo. Undo that change.";
    if (paths.some((path) => SOURCES.test(path))) return "decides where dependencies come from. Leave it as it was.";
    if (change.status === "added" && VENDORED.test(change.path)) return "adds vendored code. Remove it.";
    if (change.status === "deleted" || !isManifest(change.path)) return undefined;
    const declared = declaredDependencies(change.path, textOf(change.after));
    if (!declared || change.mode === "120000") return "cannot be parsed, so its dependencies are unknown. Mend it.";
    const names = new Set(declared.filter(({ name, spec }) => !known.has(`${name} ${spec}`)).map(({ name }) => name));
    if (names.size === 0) return undefined;
    return `adds or changes dependencies (${[...names].slice(0, 5).join(", ")}). Use what the repo already has.`;
  });
}
