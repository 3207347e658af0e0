import type { Ending } from "../../model/job.ts";
import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import type { Run } from "../../pipeline/steps/execute.ts";
import { failureFingerprint, isStuck } from "../../report/gate/index.ts";
import type { Failure } from "./input.ts";

const MOST_REPEATS = 3;
const FAILURES_TOLD = 4;
const OLDER_DETAIL_LENGTH = 1500;

const INFRASTRUCTURE = "requires infrastructure";
const PROVISIONS =
  /\b((terraform|tofu|terragrunt|pulumi) (\S+ )?(apply|plan|destroy|up)|kubectl (apply|create|delete|rollout)|helm (install|upgrade)|ansible-playbook|(cdk|serverless|sam|fly|flyctl|wrangler|firebase|gcloud \w+) deploy|prisma migrate deploy|git push|docker push|(npm|cargo) publish)\b/;
const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|Could not resolve host|could not translate host name|Network is unreachable|failure in name resolution/i;

/** A round's failure, and how the job ends if it is the last. */
export interface Setback extends Failure {
  outcome: Ending["outcome"];
}

/** One try at the work, and what came of it. */
export interface Round {
  patch: string;
  failure: Failure;
}

export function setback(outcome: Ending["outcome"], reason: string, detail = ""): Setback {
  return { outcome, reason, detail, fingerprint: failureFingerprint(`${reason}\n${detail}`) };
}

/**
 * The sandbox is what stops provisioning. This only names the cause once a command has failed. With `isWork`, it is
 * the owner's own step, in which no agent could replace a call to the network.
 */
export function failedRuns(subject: string, runs: readonly Run[], { isWork = false } = {}): Setback | undefined {
  const failed = runs.filter(({ exitCode }) => exitCode !== 0);
  if (failed.length === 0) return undefined;
  const detail = failed.map(({ name, tail }) => `$ ${name}\n${tail}`.trim()).join("\n\n");
  const outside = failed.find(({ name, tail }) => PROVISIONS.test(name) || (isWork && NO_NETWORK.test(tail)));
  if (outside)
    return setback("blocked", `${INFRASTRUCTURE}: \`${outside.name}\` needs what is outside the sandbox.`, detail);
  const endings = failed.map(
    ({ name, exitCode }) => `\`${name}\` ${exitCode === null ? "was cut short" : `exited ${exitCode}`}`,
  );
  return setback("partial", `${subject}: ${endings.join(", ")}.`, detail);
}

export function blockedBy(reason: string): Setback {
  const isUnlabelled = PROVISIONS.test(reason) && !reason.toLowerCase().includes(INFRASTRUCTURE);
  return setback("blocked", isUnlabelled ? `${INFRASTRUCTURE}: ${reason}` : reason);
}

/** Why another round would be wasted. `failures` is the plan's whole memory, with this round's failure in it. */
export function whyGiveUp(round: Round, before: Round | undefined, failures: readonly Failure[]): string | undefined {
  const { patch, failure } = round;
  const words = ({ reason, detail }: Failure): string => `${reason}\n${detail}`;
  // A round that changed nothing leaves the very work of the round before.
  if (before && (!patch || isStuck(before.patch, patch)) && isStuck(words(before.failure), words(failure)))
    return "A stuck loop: two rounds were over 85% alike";
  const times = failures.filter(({ fingerprint }) => fingerprint === failure.fingerprint).length;
  return times >= MOST_REPEATS ? `The same failure (${failure.fingerprint}) came ${times} times` : undefined;
}

/** The latest distinct failures, for the next attempt's prompt. */
export function describeFailures(failures: readonly Failure[]): string {
  const same = (one: Failure) => (other: Failure) => other.fingerprint === one.fingerprint;
  const distinct = failures.filter((one, index) => failures.findLastIndex(same(one)) === index).slice(-FAILURES_TOLD);
  const told = distinct.map((one) => {
    const times = failures.filter(same(one)).length;
    const detail = one === distinct.at(-1) ? one.detail : one.detail.slice(-OLDER_DETAIL_LENGTH);
    const repeated = times > 1 && `This came ${times} times, so take another approach.`;
    return quoted("failure", paragraphs(one.reason, detail, repeated));
  });
  return told.length > 0 ? paragraphs("Earlier attempts failed, the latest last. Do not repeat them.", ...told) : "";
}
