import type { Probe } from "../../../config/task-schema.ts";
import type { Snapshot } from "../../../model/snapshot.ts";
import { globMatcher, isAuthored, isProduct } from "../fit/path-kinds.ts";

export interface ProbeContext {
  snapshot: Snapshot;
  /** Where this task last ran on this repo. */
  lastRunCommit?: string;
  now: number;
}

export type ProbeOf<Kind extends Probe["kind"]> = Extract<Probe, { kind: Kind }>;

/** What a probe saw, the most telling line first. */
export interface Look {
  summary: string;
  lines: string[];
}

/** The paths that the globs name or, with none, the repo's own source without tests and examples. */
export function scope(globs: readonly string[] | undefined): (path: string) => boolean {
  if (!globs) return isProduct;
  const matches = globMatcher(globs);
  return (path) => matches(path) && isAuthored(path);
}
