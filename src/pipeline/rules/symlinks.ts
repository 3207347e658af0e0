import type { FileChange } from "../../model/change.ts";
import { type Fault, judgeEach, textOf } from "./rule.ts";

export function escapingLinks(changes: readonly FileChange[]): Fault[] {
  return judgeEach(changes, ({ mode, path, after }) =>
    mode === "120000" && mayLeave(path, textOf(after))
      ? "is a symlink that can lead out of the repo. Remove it, or give it the shortest relative path to a file inside."
      : undefined,
  );
}

function mayLeave(path: string, target: string): boolean {
  if (/^([/\\~]|[a-z]:|$)/i.test(target)) return true;
  const parts = target.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
  const ups = parts.lastIndexOf("..") + 1;
  // After a name, `..` climbs from wherever that name leads, and it may be a link. That is how chains get out.
  if (parts.slice(0, ups).some((part) => part !== "..")) return true;
  return ups >= path.split("/").length || parts.some((part) => part.toLowerCase() === ".git");
}
