import { describeRun } from "../../../pipeline/describe.ts";
import type { Vetted } from "../../../pipeline/develop.ts";
import { isFixture, isTestFile } from "../../../pipeline/projects/test-paths.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import { type Baseline, green } from "../../../pipeline/proof.ts";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import { runCommands } from "../../../pipeline/steps/commands.ts";
import { shellCommand } from "../../../pipeline/steps/survey.ts";
import { completed, ofKind, showCommand, showOutput } from "./runs.ts";
import { partOfChange } from "./trees.ts";
import { unproven, type Verdict } from "./verdict.ts";

/** A test must fail on the base plus the changed test files, and pass on the change. Without `line`, the repo's own. */
export function* proveByFailingTest(line: string | undefined, vetted: Vetted, baseline: Baseline): Recipe<Verdict> {
  const { files, pinned, checkedTree } = vetted.inspection;
  const isTest = (path: string): boolean => (isTestFile(path) || isFixture(path)) && !pinned.includes(path);
  if (files.every(({ path }) => isTest(path))) return unproven("The change has tests, but no fix.");

  // With no test in the change, only a test that the repo already had can show the bug.
  const named = line?.trim() && files.some(({ path }) => isTest(path)) ? [shellCommand(line)] : undefined;
  const passing = vetted.proof.results.filter(({ verdict }) => verdict === "passed" || verdict === "fixed");
  const tests =
    named ??
    ofKind(
      passing.map(({ check }) => check),
      "test",
    );
  if (tests.length === 0) return unproven("No test shows the bug.", "Add one, and give the `command` that runs it.");

  const testsOnly = yield* perform({
    name: "tests-only",
    perform: async (context) => partOfChange(await context.workspace(), isTest),
  });
  const order = { commands: [...ofKind(baseline.checks, "build"), ...tests], setup: baseline.setup };
  const before = (yield* runCommands({ ...order, name: "test-before", on: testsOnly })).slice(-tests.length);
  const index = before.findIndex((run) => completed(run) && !green(run));
  const failure = before[index];
  if (!failure) {
    const outputs = before.map(({ name, tail }) => `$ ${name}\n${tail}`);
    return unproven("No test fails before the fix.", paragraphs("On the old code with your test files:", ...outputs));
  }
  const after = (yield* runCommands({ ...order, name: "test-after", on: checkedTree })).slice(-tests.length)[index];
  if (!after || !green(after))
    return unproven("The test fails after the fix too.", `$ ${failure.name}\n${after?.tail}`);
  return {
    shown: paragraphs(
      "### The test fails before the fix and passes after",
      showCommand(failure),
      `Before, with only the test files changed: ${describeRun(failure)}. After: ${describeRun(after)}. The failure:`,
      showOutput(failure),
    ),
  };
}
