import type { Receipt } from "../model/job.ts";

/** What a repo's checks say of a change. The pipeline decides by this, and reports read the journal by it. */
export interface CheckResult<Run extends Receipt = Receipt> {
  check: { name: string; kind: string };
  verdict: "passed" | "fixed" | "already-red" | "flaky" | "broken";
  onBase: Run[];
  onChange: Run[];
}

export const CHECK_VERDICTS: Readonly<Record<CheckResult["verdict"], string>> = {
  passed: "passed",
  fixed: "fixed by this change",
  "already-red": "already failing on the base",
  flaky: "flaky",
  broken: "broken by this change",
};

export function green(run: Receipt): boolean {
  return run.exitCode === 0;
}

export function judgeCheck(onBase: readonly Receipt[], onChange: readonly Receipt[]): CheckResult["verdict"] {
  const varies = (runs: readonly Receipt[]): boolean => runs.some(green) && !runs.every(green);
  if (varies(onBase) || varies(onChange)) return "flaky";
  if (onChange.every(green)) return onBase.every(green) ? "passed" : "fixed";
  return onBase.every(green) ? "broken" : "already-red";
}

interface Checked {
  proof: { installation?: { ok: boolean }; results: readonly CheckResult[] };
  inspection: { touchesCode: boolean; pinned: readonly string[]; editedTests?: readonly string[] };
}

/** What the checks leave open. `quote` writes a name that comes from the repo. */
export function notProven({ proof, inspection }: Checked, quote: (name: string) => string): string[] {
  const named = (wanted: CheckResult["verdict"]): string[] =>
    proof.results.filter(({ verdict }) => verdict === wanted).map(({ check }) => quote(check.name));
  const { editedTests = [] } = inspection;
  const hasTests = proof.results.some(({ check }) => check.kind === "test");
  return [
    proof.installation?.ok === false && "The repo's dependencies could not be installed.",
    proof.results.length === 0 && "The repo has no check that Nightshift could run.",
    proof.results.length > 0 &&
      !hasTests &&
      inspection.touchesCode &&
      "The repo has no tests that Nightshift could run.",
    ...named("already-red").map(
      (name) => `${name} was already failing on the base, so it says nothing about this change.`,
    ),
    ...named("flaky").map((name) => `${name} is flaky: it both passed and failed on the same code.`),
    inspection.pinned.length > 0 &&
      `The checks ran with the base's ${inspection.pinned.map(quote).join(", ")}, so the edits there are untried.`,
    editedTests.length > 0 &&
      `Existing tests were edited, and the checks ran with those edits: ${editedTests.map(quote).join(", ")}.`,
    inspection.touchesCode ? "Behaviour that no check exercises." : "That the wording is right: no check reads prose.",
  ].filter((line) => line !== false);
}
