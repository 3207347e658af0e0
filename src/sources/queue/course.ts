import type { Baseline } from "../../pipeline/proof.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { consultGate, type Verdict } from "../../pipeline/steps/gate.ts";
import type { Bounds } from "../../pipeline/steps/inspect.ts";
import type { Setup } from "../../pipeline/steps/install.ts";
import type { PlanInput, Progress } from "./input.ts";
import type { Start } from "./start.ts";

const MAX_PATCH_LENGTH = 8000;
const MAX_FILES = 500;

/** One job's way through a plan. The recipe brings it up to date as it goes, and each replay builds it anew. */
export interface Course extends Start, Progress {
  job: string;
  input: PlanInput;
  baseline: Baseline;
  /** What the work has installed, which follows its own changes to dependencies. */
  setup: Setup;
  bounds: Bounds;
  brief: string;
  /** The summary of the latest work after the last phase. */
  repair?: string;
}

export function consult(course: Course, words: { work?: string; note?: string } = {}): Recipe<Verdict> {
  const phases = { finished: course.checkpoints.length, total: course.phases.length };
  return consultGate({ ...words, phases, earlier: course.input.earlier });
}

/** Puts a value in the journal, where a retry and `plan inspect` find it. */
export function record(name: string, value: object): Recipe<unknown> {
  return perform({ name, perform: async () => value });
}

export interface Changes {
  head: string;
  /** The start of the diff. Empty when nothing changed. */
  patch: string;
  /** Files that were there before, and were changed or deleted. */
  altered: string[];
}

/** With no commit, it only gives the head. */
export function changesSince(commit?: string): Recipe<Changes> {
  return perform({
    name: "changes",
    async perform({ workspace, outbound }) {
      const { git, position } = await workspace();
      const { head } = position();
      if (!commit) return { head, patch: "", altered: [] };
      const [patch, altered] = await Promise.all([
        git.with("-c", "core.bigFileThreshold=1m").text(["diff", "--unified=0", commit, head]),
        git.fields(["diff", "-z", "--name-only", "--no-renames", "--diff-filter=a", commit, head]),
      ]);
      // Twice the length is scrubbed, so that the cut leaves no half of a secret.
      const shown = (await outbound.scrub(patch.slice(0, 2 * MAX_PATCH_LENGTH))).slice(0, MAX_PATCH_LENGTH);
      return { head, patch: shown, altered: altered.slice(0, MAX_FILES) };
    },
  });
}
