import type { Evidence, FinishedStep, JobSpec, JobSummary, JournalEntry } from "../model/job.ts";
import { summarise } from "../store/jobs.ts";
import { type Claims, claimsOf } from "./claims.ts";
import type { Situation } from "./gate/gate.ts";
import { type Gate, readGate } from "./gate/index.ts";
import { type Tone, toneOf } from "./outcomes.ts";
import {
  type Round,
  type Run,
  readRounds,
  runsOf,
  standingRound,
  stepName,
  type Verdict,
  verdictOf,
} from "./rounds.ts";
import { isSensitive } from "./sensitive.ts";

interface Moment {
  at: number;
  /** A step's key, or `started`, `parked`, `waiting`, an outcome, or a note's topic. */
  what: string;
  /** How long a finished step took. */
  ms?: number;
  tokens?: number;
  detail?: string;
}

export interface Finding {
  severity: string;
  title: string;
  file: string;
  line: number;
  quote?: string;
  recommendation?: string;
}

/** All that one job's journal says. Its strings are plain text from outside: whoever shows them makes them inert. */
export interface Story extends Claims {
  job: JobSummary;
  tone: Tone;
  /** What the work is, in a line: the goal, the change's title, or else the task. */
  title: string;
  /** Its words must not leave this machine. */
  sensitive: boolean;
  plan?: { description: string; steps: string[]; files: string[] };
  rounds: Round[];
  /** Every review and challenge, in order. */
  verdicts: Verdict[];
  /** Those whose quote the program found. A challenge may still have refuted one. */
  findings: Finding[];
  receipts: (Run & { step: string })[];
  /** The last diff, in the evidence folder. */
  diff?: Evidence;
  /** Its diffs and output are older than `keep_days`, and gone. */
  evidenceCleared: boolean;
  cost: { tokens: number; estimated: boolean; ms: number; byProvider: Record<string, number> };
  timeline: Moment[];
  /** For work with a contract. */
  gate?: Gate;
}

/** Undefined for a journal that starts no job. `situation` matters only to work with a contract. */
export function tellStory(journal: readonly JournalEntry[], situation: Situation): Story | undefined {
  const job = journal.reduce<JobSummary | undefined>(summarise, undefined);
  if (!job) return undefined;
  const events = journal.map(({ event }) => event);
  const steps = events.filter((event) => event.type === "step-finished");
  const spending = events.filter((event) => event.type === "spent");
  const byProvider: Record<string, number> = {};
  for (const { provider, tokens } of spending) byProvider[provider] = (byProvider[provider] ?? 0) + tokens;

  const rounds = readRounds(steps);
  const gate = readGate(journal, job.state === "ended" ? { ...situation, now: job.updatedAt } : situation);
  const plan = resultsOf<{ answer?: Partial<Story["plan"]> }>(steps, "plan").at(-1)?.answer;
  const sifted = resultsOf<{ confirmed?: Finding[]; dropped?: { reason: string }[] }>(steps, "confirm");
  const findings = sifted.flatMap(({ confirmed = [] }) => confirmed);
  const dropped = sifted.flatMap(({ dropped = [] }) => dropped);
  const verdicts = steps.flatMap((step) => verdictOf(step) ?? []);
  const installation = resultsOf<{ ok: boolean }>(steps, "install").at(-1);
  const standing = standingRound(steps, rounds);
  const account = standing?.summary ? standing : rounds.findLast(({ summary }) => summary);
  const spec = events.find((event) => event.type === "job-started")?.spec;
  return {
    job,
    tone: toneOf(job),
    title: firstLine(gate?.contract.goal || account?.title || account?.summary || taskName(spec) || job.task),
    sensitive: isSensitive(journal),
    plan: plan && { description: plan.description ?? "", steps: plan.steps ?? [], files: plan.files ?? [] },
    rounds,
    verdicts,
    findings,
    receipts: steps.flatMap((step) => runsOf(step).map((run) => ({ ...run, step: step.key }))),
    diff: standing?.change?.diff,
    evidenceCleared: events.some(({ type }) => type === "evidence-cleared"),
    cost: { tokens: job.tokens, estimated: spending.some(({ estimated }) => estimated), ms: job.ms, byProvider },
    timeline: timelineOf(journal),
    gate,
    ...claimsOf({ gate, rounds, standing, findings, dropped, verdicts, installation }),
  };
}

function resultsOf<Result>(steps: readonly FinishedStep[], name: string): Result[] {
  return steps.flatMap((step) => (stepName(step) === name && step.result ? [step.result as Result] : []));
}

function taskName(spec: JobSpec | undefined): string | undefined {
  return (spec?.input as { task?: { name?: string } } | undefined)?.task?.name;
}

function firstLine(text: string): string {
  return text.trim().split(/\.\s|\n/, 1)[0] ?? "";
}

function timelineOf(journal: readonly JournalEntry[]): Moment[] {
  const moments: Moment[] = [];
  let step: Moment | undefined;
  for (const { at, event } of journal) {
    if (event.type === "job-started") moments.push({ at, what: "started" });
    else if (event.type === "step-started") {
      step = { at, what: event.key };
      moments.push(step);
    } else if (event.type === "spent" && step) step.tokens = (step.tokens ?? 0) + event.tokens;
    else if (event.type === "step-finished" && step) step.ms = event.ms;
    else if (event.type === "job-paused" || event.type === "job-ended")
      moments.push({ at, what: event.outcome, detail: event.reason });
    else if (event.type === "note") {
      const { kind, summary, note, reason, receipt } = (event.data ?? {}) as Record<string, unknown>;
      const detail = [summary, note, reason, (receipt as Run | undefined)?.name].find((words) => words);
      moments.push({ at, what: String(kind ?? event.topic), detail: typeof detail === "string" ? detail : undefined });
    }
  }
  return moments;
}
