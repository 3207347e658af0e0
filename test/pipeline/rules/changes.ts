import type { FileChange } from "../../../src/model/change.ts";

type Content = string | Buffer | null;

/** A change as the workspace would report it. Null stands for a missing side. */
export function change(path: string, before: Content, after: Content, more: Partial<FileChange> = {}): FileChange {
  const [old, now] = [before, after].map((content) => (content === null ? null : Buffer.from(content)));
  const binary = [old, now].some((content) => content?.includes(0));
  const lines = (content?: Buffer | null) => (content && !binary ? content.toString().split("\n") : []);
  const only = (these: string[], those: string[]) => these.filter((line) => !those.includes(line));
  return {
    path,
    status: more.oldPath ? "renamed" : old ? (now ? "modified" : "deleted") : "added",
    mode: now ? "100644" : "000000",
    before: old ?? null,
    after: now ?? null,
    oversized: false,
    binary,
    addedLines: only(lines(now), lines(old)),
    removedLines: only(lines(old), lines(now)),
    ...more,
  };
}
