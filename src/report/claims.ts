import { count } from "../model/words.ts";
import { type CheckResult, notProven } from "./checks.ts";
import type { Gate } from "./gate/index.ts";
import { type Round, stepName, type Verdict } from "./rounds.ts";

export interface Claims {
  /** Only what the program saw for itself. A model's opinion is never here. */
  proven: string[];
  /** Never empty. */
  notProven: string[];
  /** What went wrong on the way, and was caught or got past. */
  nearMisses: string[];
}

interface Grounds {
  gate?: Gate;
  rounds: readonly Round[];
  standing?: Round;
  findings: readonly { file: string; line: number }[];
  dropped: readonly { reason: string }[];
  verdicts: readonly Verdict[];
  installation?: { ok: boolean };
}

export function claimsOf(grounds: Grounds): Claims {
  const { gate, rounds, standing: last, installation } = grounds;
  const nearMisses = rounds.flatMap((round) =>
    [
      ...(round === last ? [] : setbacks(round)),
      ...checksThat(round, "flaky").map((name) => `${name} both passed and failed.`),
    ].map((line) => `Round ${round.number}: ${line}`),
  );
  if (gate) return { proven: gate.proven, notProven: gate.notProven, nearMisses: [...gate.nearMisses, ...nearMisses] };
  if (!last) return findingClaims(grounds);
  if (!last.change?.fileCount) return { proven: [], notProven: ["No change was checked."], nearMisses };

  const { change, checks } = last;
  return {
    proven: [
      ...(last.reproduced ?? []).map((name) => `${name} fails before the fix and passes after it.`),
      ...checksThat(last, "fixed").map((name) => `${name} failed on the base and passes on the change.`),
      ...checksThat(last, "passed").map((name) => `${name} passes on the base and on the change.`),
      ...(change.violations.length === 0 ? [`The diff, in ${count(change.fileCount, "file")}, breaks no rule.`] : []),
    ],
    notProven: [
      ...setbacks(last),
      ...(checks
        ? notProven({ proof: { installation, results: checks }, inspection: change }, (name) => name)
        : ["No check ran on the change."]),
    ],
    nearMisses,
  };
}

function findingClaims({ findings, dropped, verdicts }: Grounds): Claims {
  const refuted = verdicts.filter(({ step, passed }) => stepName({ key: step }) === "challenge" && !passed);
  return {
    proven: findings.map(({ file, line }) => `The code that a finding quotes is at ${file}:${line}.`),
    notProven: [
      findings.length > 0
        ? "That the findings are right and matter: that is the opinion of models."
        : "That nothing was missed: no check can show that.",
    ],
    nearMisses: [
      ...dropped.map(({ reason }) => `A claim was dropped: ${reason}.`),
      ...refuted.map(({ feedback }) => `A second agent refuted a claim: ${feedback}`),
    ],
  };
}

/** Why a round was turned back. */
function setbacks(round: Round): string[] {
  const { trouble, change, review } = round;
  return [
    ...(trouble ? [`The agent gave no answer: ${trouble}`] : []),
    ...(change?.violations ?? []).map(({ message }) => `A rule refused it: ${message}`),
    ...checksThat(round, "broken").map((name) => `The change broke ${name}.`),
    ...(review?.passed === false ? [`The review failed: ${[review.feedback, ...review.issues].join(" ").trim()}`] : []),
  ];
}

function checksThat({ checks = [] }: Round, wanted: CheckResult["verdict"]): string[] {
  return checks.filter(({ verdict }) => verdict === wanted).map(({ check }) => check.name);
}
