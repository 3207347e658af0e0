import type { Tree } from "./change.ts";

export interface Commit {
  id: string;
  /** After the repo's mailmap. */
  author: string;
  email: string;
  at: number;
  subject: string;
  paths: string[];
}

/** A repo at one commit, with its history. Reading it runs none of the repo's code, so it needs no sandbox. */
export interface Snapshot extends Tree {
  commit: string;
  /** Bytes in each regular file. */
  sizes(): Promise<ReadonlyMap<string, number>>;
  /** Newest first, without merges. `after` leaves out a commit and its ancestors; an unknown one is ignored. */
  log(range: { limit: number; after?: string }): Promise<Commit[]>;
  /** The nearest tag that the commit descends from. */
  lastTag(): Promise<string | undefined>;
  /** Lines of text files that match a POSIX extended expression, at most `perFile` from each file. */
  grep(pattern: string, perFile: number): Promise<{ path: string; line: number; text: string }[]>;
}
