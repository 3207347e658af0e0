import { isStuck } from "../../report/gate/index.ts";
import type { Assessment, AuditFinding, AuditTask } from "./auditor.ts";
import type { Audit } from "./queue.ts";

/** An audit, and what the executor then did about it. */
export interface Cycle extends Assessment {
  /** `audit-001`. */
  name: string;
  /** The commit that was audited. */
  head: string;
  attempts: Attempt[];
}

export interface Attempt {
  task: AuditTask;
  status: "committed" | "held" | "given-up" | "regressed";
  /** Why it was not committed. */
  reason?: string;
  /** The start of its added and removed lines. */
  patch?: string;
}

export interface Exit {
  kind:
    | "threshold"
    | "iteration-limit"
    | "nothing-to-do"
    | "score-fell"
    | "finding-survived"
    | "stuck"
    | "regressed"
    | "stopped";
  reason: string;
}

/** The other exits block the audit. */
export function isOrderly({ kind }: Exit): boolean {
  return kind === "threshold" || kind === "iteration-limit" || kind === "nothing-to-do";
}

/** Whether the latest audit ends the loop. What blocks comes first, so that a good score cannot hide it. */
export function exitAfterAudit(
  cycles: readonly Cycle[],
  { threshold, maxIterations }: Pick<Audit, "threshold" | "maxIterations">,
): Exit | undefined {
  const [latest, previous, earlier] = cycles.toReversed();
  if (!latest) return undefined;
  const { score } = latest;
  if (previous && score < previous.score) {
    const reason = `The score fell from ${previous.score} to ${score}, so the work of ${previous.name} was reverted.`;
    return { kind: "score-fell", reason };
  }
  const survivor = serious(latest).find((finding) =>
    [previous, earlier].every((cycle) => cycle && serious(cycle).some((other) => isSameFinding(finding, other))),
  );
  if (survivor) {
    // Its title stays in the report: this reason also goes into notifications.
    return { kind: "finding-survived", reason: `A ${survivor.severity} finding has survived two cycles.` };
  }
  if (score >= threshold)
    return { kind: "threshold", reason: `The score of ${score} reached the threshold of ${threshold}.` };
  const short = `The score is ${score}, short of ${threshold}.`;
  if (cycles.length >= maxIterations)
    return { kind: "iteration-limit", reason: `The iteration limit of ${maxIterations} is reached. ${short}` };
  if (previous && earlier && score === previous.score && isStuck(workOf(earlier), workOf(previous)))
    return {
      kind: "stuck",
      reason: `A stuck loop: the work of ${earlier.name} and ${previous.name} was over 85% alike.`,
    };
  return undefined;
}

/** Whether the executor's work ends the loop. With nothing committed, another audit would see the same code. */
export function exitAfterWork({ attempts, score }: Cycle, threshold: number): Exit | undefined {
  const regressed = attempts.find(({ status }) => status === "regressed");
  if (regressed) return { kind: "regressed", reason: `Tests regressed, so the task was undone. ${regressed.reason}` };
  if (attempts.some(({ status }) => status === "committed")) return undefined;
  const cause = attempts.some(({ status }) => status === "given-up")
    ? "None of the tasks could be done."
    : `The auditor gave ${attempts.length > 0 ? "only risky tasks, which wait for the owner" : "no task"}.`;
  return { kind: "nothing-to-do", reason: `${cause} The score is ${score}, short of ${threshold}.` };
}

/** Lines move and models reword, so the file and either the title or the quote decide. */
export function isSameFinding(one: AuditFinding, other: AuditFinding): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").trim();
  return (
    one.file === other.file && (plain(one.title) === plain(other.title) || plain(one.quote) === plain(other.quote))
  );
}

export function committed(cycles: readonly Cycle[]): (Attempt & { cycle: string })[] {
  return cycles.flatMap(({ name, attempts }) =>
    attempts.filter(({ status }) => status === "committed").map((attempt) => ({ ...attempt, cycle: name })),
  );
}

export function serious({ findings }: Assessment): AuditFinding[] {
  return findings.filter(({ severity }) => severity === "critical" || severity === "high");
}

function workOf(cycle: Cycle): string {
  return committed([cycle])
    .map(({ task, patch }) => `${task.title}\n${patch}`)
    .join("\n");
}
