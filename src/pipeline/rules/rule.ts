import type { FileChange, Violation } from "../../model/change.ts";

/** A violation, before it is given its rule's name. */
export type Fault = Omit<Violation, "rule">;

/** A rename touches the name that it leaves as well. */
export function pathsOf(change: FileChange): string[] {
  return change.oldPath ? [change.path, change.oldPath] : [change.path];
}

export function textOf(content: Buffer | null): string {
  return content?.toString() ?? "";
}

export function changedLines(changes: readonly FileChange[]): number {
  return changes.reduce((sum, change) => sum + change.addedLines.length + change.removedLines.length, 0);
}

/** One fault for each change that `judge` has something to say about. The message starts with the path. */
export function judgeEach(changes: readonly FileChange[], judge: (change: FileChange) => string | undefined): Fault[] {
  return changes.flatMap((change) => {
    const complaint = judge(change);
    return complaint ? [{ path: change.path, message: `${change.path} ${complaint}` }] : [];
  });
}
