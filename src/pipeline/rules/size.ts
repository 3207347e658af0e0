import type { FileChange } from "../../model/change.ts";
import { isLockfile } from "../projects/manifests.ts";
import { changedLines, type Fault } from "./rule.ts";

export function tooLarge(changes: readonly FileChange[], maxLines: number): Fault[] {
  // Nobody reads a lockfile, and it has a rule of its own.
  const lines = changedLines(changes.filter(({ path }) => !isLockfile(path)));
  if (lines <= maxLines) return [];
  return [{ message: `The change adds and removes ${lines} lines, and the limit is ${maxLines}. Keep its best part.` }];
}
