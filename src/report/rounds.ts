import type { Violation } from "../model/change.ts";
import type { Evidence, FinishedStep, Receipt } from "../model/job.ts";
import { type CheckResult, green, judgeCheck } from "./checks.ts";

/** A receipt, with the end of its output. */
export type Run = Receipt & { tail?: string };

/** A reviewer's word. One that could not be read did not pass. */
export interface Verdict {
  /** The step's key, such as `review#2`. */
  step: string;
  passed: boolean;
  feedback: string;
  issues: string[];
}

/** The diff, as the rules saw it. */
interface Change {
  files: { path: string; status: string; added: number; removed: number }[];
  fileCount: number;
  violations: Violation[];
  touchesCode: boolean;
  pinned: string[];
  /** Absent when the diff was empty or held a secret. */
  diff?: Evidence;
}

/** One try at a change. After a rebase, or with no model, a round starts at the rules. */
export interface Round {
  number: number;
  title?: string;
  /** The agent's own account of its work. */
  summary?: string;
  /** Why the agent gave none. */
  trouble?: string;
  change?: Change;
  /** The commit that the rules saw. */
  head?: string;
  /** Undefined until they have run. */
  checks?: CheckResult<Run>[];
  /** Tests that failed on the old code, with only the tests changed, and pass on the change. */
  reproduced?: string[];
  review?: Verdict;
}

interface Reply {
  answer?: { title?: string; summary?: string; passed?: boolean; feedback?: string; issues?: string[] };
  trouble?: string;
}

export function stepName({ key }: { key: string }): string {
  return key.replace(/#\d+$/, "");
}

export function readRounds(steps: readonly FinishedStep[]): Round[] {
  const rounds: Round[] = [];
  let kinds = new Map<string, string>();
  let baseRuns: Run[] = [];
  let redBefore: string[] = [];
  const unchecked = (): Round => {
    const last = rounds.at(-1);
    if (last && !last.change) return last;
    const round = { number: rounds.length + 1 };
    rounds.push(round);
    return round;
  };

  for (const step of steps) {
    const name = stepName(step);
    const last = rounds.at(-1);
    if (name === "survey") {
      const { checks = [] } = (step.result ?? {}) as { checks?: CheckResult["check"][] };
      kinds = new Map(checks.map((check) => [check.name, check.kind]));
    } else if (name === "checks-on-base") {
      baseRuns = runsOf(step);
    } else if (name === "implement") {
      const { answer, trouble } = (step.result ?? {}) as Reply;
      Object.assign(unchecked(), { title: answer?.title, summary: answer?.summary, trouble });
    } else if (name === "rules") {
      const diff = step.evidence.find(({ file }) => file.endsWith(".diff"));
      Object.assign(unchecked(), { change: { ...(step.result as Change), diff }, head: step.position?.head });
    } else if (name === "checks" && last) {
      last.checks = runsOf(step).map((run, index) => {
        const check = { name: run.name, kind: kinds.get(run.name) ?? "test" };
        const onBase = baseRuns.slice(index, index + 1);
        return { check, onBase, onChange: [run], verdict: judgeCheck(onBase, [run]) };
      });
    } else if (name === "checks-again" || name === "checks-on-base-again") {
      // The runs before the last only rebuild what it needs.
      const run = runsOf(step).at(-1);
      const result = last?.checks?.find(({ check }) => check.name === run?.name);
      if (!run || !result) continue;
      result[name === "checks-again" ? "onChange" : "onBase"].push(run);
      result.verdict = judgeCheck(result.onBase, result.onChange);
    } else if (name === "test-before") {
      redBefore = runsOf(step).flatMap((run) => (run.exitCode ? run.name : []));
    } else if (name === "test-after" && last) {
      last.reproduced = runsOf(step).flatMap((run) => (green(run) && redBefore.includes(run.name) ? run.name : []));
    } else if (name === "review" && last) {
      last.review = verdictOf(step);
    }
  }
  return rounds;
}

/** The round whose work stands: the last to be checked, unless the job went back to an earlier candidate. */
export function standingRound(steps: readonly FinishedStep[], rounds: readonly Round[]): Round | undefined {
  const at = ({ position }: FinishedStep): Round | undefined =>
    rounds.findLast(({ head }) => head && head === position?.head);
  const latest = steps.findLast(at);
  return latest ? at(latest) : rounds.at(-1);
}

/** The verdict in a step of any name, such as the challenge to a finding. */
export function verdictOf(step: FinishedStep): Verdict | undefined {
  const { answer, trouble } = (step.result ?? {}) as Reply;
  if (typeof answer?.passed === "boolean")
    return { step: step.key, passed: answer.passed, feedback: answer.feedback ?? "", issues: answer.issues ?? [] };
  if (stepName(step) !== "review") return undefined;
  return { step: step.key, passed: false, feedback: `The reviewer gave no readable verdict: ${trouble}`, issues: [] };
}

/** The commands that a step ran, as a list or as an install's `runs`. */
export function runsOf({ result }: FinishedStep): Run[] {
  const listed = Array.isArray(result) ? result : (result as { runs?: unknown } | null)?.runs;
  return Array.isArray(listed) ? listed.filter((run) => Array.isArray(run?.argv) && run.output) : [];
}
