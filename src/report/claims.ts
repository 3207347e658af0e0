import { count } from "../model/words.ts";
import { type CheckResult, notProven } from "./checks.ts";
import type { Gate } from "./gate/index.ts";
import type { Round } from "./rounds.ts";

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
  findings: readonly unknown[];
  installation?: { ok: boolean };
}

export function claimsOf({ gate, rounds, findings, installation }: Grounds): Claims {
  const last = rounds.at(-1);
  const nearMisses = rounds.flatMap((round) =>
    [
      ...(round === last ? [] : setbacks(round)),
      ...checksThat(round, "flaky").map((name) => `${name} both passed and failed.`),
    ].map((line) => `Round ${round.number}: ${line}`),
  );
  if (gate) return { proven: gate.proven, notProven: gate.notProven, nearMisses: [...gate.nearMisses, ...nearMisses] };
  if (!last?.change?.fileCount) {
    const open =
      findings.length > 0 ? "That the findings matter: that is a model's opinion." : "No change was checked.";
    return { proven: [], notProven: [open], nearMisses };
  }

  const { change, checks } = last;
  return {
    proven: [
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
