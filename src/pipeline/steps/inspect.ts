import { writeFileSync } from "node:fs";
import type { FileChange, LiftableRule, Violation } from "../../model/change.ts";
import { pinChecks } from "../projects/index.ts";
import { isTestFile } from "../projects/test-paths.ts";
import { findViolations, touchesCode } from "../rules/index.ts";
import { perform, type Recipe, type StepContext } from "../step.ts";
import { sizeLimits } from "./execute.ts";
import type { Survey } from "./survey.ts";

const MAX_LISTED_FILES = 200;
const MAX_VIOLATIONS = 20;

/** What a diff may do. */
export interface Bounds {
  maxLines: number;
  lifted: readonly LiftableRule[];
}

export interface FileSummary extends Pick<FileChange, "path" | "status"> {
  added: number;
  removed: number;
}

/** The real diff, as the rules see it. */
export interface Inspection {
  /** The first 200. */
  files: FileSummary[];
  fileCount: number;
  violations: Violation[];
  touchesCode: boolean;
  changesDependencies: boolean;
  /** The tree that checks run on: the change, with whatever defines the checks put back as in the base. */
  checkedTree: string;
  /** The paths that were put back. */
  pinned: string[];
  /** Test files that lose or change lines. */
  editedTests: string[];
}

export function inspect(survey: Survey, bounds: Bounds): Recipe<Inspection> {
  return perform({
    name: "rules",
    async perform(context) {
      const workspace = await context.workspace();
      const changes = await workspace.changes();
      const violations = await findViolations({ ...bounds, changes, findSecrets: context.outbound.findSecrets });
      const pins = pinChecks(changes, survey.checkScripts);
      if (changes.length > 0 && !violations.some(({ rule }) => rule === "secrets")) await keepDiff(context);
      return {
        files: changes.slice(0, MAX_LISTED_FILES).map(({ path, status, addedLines, removedLines }) => ({
          path,
          status,
          added: addedLines.length,
          removed: removedLines.length,
        })),
        fileCount: changes.length,
        violations: violations.slice(0, MAX_VIOLATIONS),
        touchesCode: touchesCode(changes),
        changesDependencies:
          bounds.lifted.includes("dependencies") && changes.some(({ path }) => survey.lockfiles.includes(path)),
        checkedTree: await workspace.overlay(pins),
        editedTests: changes.flatMap(({ path, removedLines }) =>
          removedLines.length > 0 && isTestFile(path) ? path : [],
        ),
        pinned: pins.map(({ path }) => path),
      };
    },
  });
}

async function keepDiff(context: StepContext): Promise<void> {
  const diff = await (await context.workspace()).diff();
  writeFileSync(
    context.evidenceFile("change.diff"),
    context.outbound.redact(diff.slice(0, sizeLimits(context.config).storedBytes)),
  );
}
