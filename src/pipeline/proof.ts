import { green, type CheckResult as JudgedCheck, judgeCheck } from "../report/checks.ts";
import type { Check } from "./projects/index.ts";
import type { Recipe } from "./step.ts";
import { runCommands } from "./steps/commands.ts";
import type { Run } from "./steps/execute.ts";
import type { Inspection } from "./steps/inspect.ts";
import { type Installation, install, type Setup } from "./steps/install.ts";
import { type Survey, survey } from "./steps/survey.ts";

/** How often a check whose result has changed runs again, before the change gets the blame or the credit. */
const RERUNS = 2;

/** The base, installed. After a failed install, `setup` installs nothing. */
export interface Installed extends Survey {
  installation?: Installation;
}

/** The base, installed and checked. */
export interface Baseline extends Installed {
  /** One for each check. */
  baseRuns: Run[];
}

export type CheckResult = JudgedCheck<Run> & { check: Check };

export interface Proof {
  installation?: Installation;
  results: CheckResult[];
}

export function* installBase(surveyed?: Survey): Recipe<Installed> {
  const found = surveyed ?? (yield* survey());
  if (found.setup.install.length === 0) return found;
  const installation = yield* install(found.setup);
  return { ...found, installation, setup: installation.ok ? found.setup : { ...found.setup, install: [] } };
}

export function* takeBaseline(installed?: Installed): Recipe<Baseline> {
  const base = installed ?? (yield* installBase());
  const { checks: commands, setup } = base;
  const baseRuns = yield* runCommands({ name: "checks-on-base", commands, setup, on: "base", noteByProducts: true });
  return { ...base, baseRuns };
}

/** Runs the base's checks on the change, and tells its faults from those that were there before. */
export function* prove(baseline: Baseline, { checkedTree, changesDependencies }: Inspection): Recipe<Proof> {
  let { setup, installation } = baseline;
  if (changesDependencies && setup.install.length > 0) {
    setup = { ...setup, tree: checkedTree };
    installation = yield* install(setup);
    if (!installation.ok) {
      const check: Check = { name: "install", argv: [], kind: "build" };
      return {
        results: [{ check, verdict: "broken", onBase: baseline.installation?.runs ?? [], onChange: installation.runs }],
      };
    }
  }

  const runs = yield* runCommands({ name: "checks", commands: baseline.checks, setup, on: checkedTree });
  const results: CheckResult[] = [];
  for (const [index, check] of baseline.checks.entries()) {
    const onBase = baseline.baseRuns.slice(index, index + 1);
    const onChange = runs.slice(index, index + 1);
    const wasGreen = onBase.every(green);
    // A check may need what a build before it made.
    const commands = [...baseline.checks.slice(0, index).filter(({ kind }) => kind === "build"), check];
    if (wasGreen && !onChange.some(green))
      onChange.push(...(yield* rerun({ name: "checks-again", commands, setup, on: checkedTree }, green)));
    if (wasGreen !== onChange.some(green)) {
      const onBaseAgain = { name: "checks-on-base-again", commands, setup: baseline.setup, on: "base" };
      onBase.push(...(yield* rerun(onBaseAgain, (run) => green(run) !== wasGreen)));
    }
    results.push({ check, onBase, onChange, verdict: judgeCheck(onBase, onChange) });
  }
  return { installation, results };
}

export { green };

/** Whether the checks say anything for the change. Where the repo has tests, other checks alone do not. */
export function isProven({ results }: Proof): boolean {
  const tests = results.filter(({ check }) => check.kind === "test");
  return (tests.length > 0 ? tests : results).some(({ verdict }) => verdict === "passed" || verdict === "fixed");
}

function* rerun(
  order: { name: string; commands: Check[]; setup: Setup; on: string },
  settles: (run: Run) => boolean,
): Recipe<Run[]> {
  const runs: Run[] = [];
  while (runs.length < RERUNS && !runs.some(settles)) runs.push(...(yield* runCommands(order)).slice(-1));
  return runs;
}
