/** Rules on a diff that a task or an approved plan may lift. The rule on secrets is not among them. */
export const LIFTABLE_RULES = [
  "size",
  "reformatting",
  "dependencies",
  "workflows",
  "agent-config",
  "tests",
  "binaries",
  "symlinks",
] as const;
export type LiftableRule = (typeof LIFTABLE_RULES)[number];

export interface Violation {
  rule: LiftableRule | "secrets";
  path?: string;
  /** What is wrong and how to mend it. It never repeats a secret. */
  message: string;
}

/** One path that differs between two commits. */
export interface FileChange {
  path: string;
  /** Set for a rename. */
  oldPath?: string;
  status: "added" | "modified" | "deleted" | "renamed";
  /** Git's mode after the change: `100644`, `100755`, `120000` (symlink), `160000` (gitlink), `000000` (deleted). */
  mode: string;
  /** Null where the side is missing, is a gitlink, or is too large to read (see `oversized`). */
  before: Buffer | null;
  after: Buffer | null;
  oversized: boolean;
  binary: boolean;
  addedLines: string[];
  removedLines: string[];
}

/** A commit's files, read from git's objects and never from a checkout that an agent could have changed. */
export interface Tree {
  paths: readonly string[];
  /** Undefined for a missing path or one that is not a regular file. */
  read(path: string): Promise<string | undefined>;
}
