import type { JournalEntry } from "../../model/job.ts";
import { formatDuration, MINUTE } from "../../model/time.ts";
import { count } from "../../model/words.ts";
import { type CriterionState, judge } from "./criteria.ts";
import { type Flag, findDrift } from "./drift.ts";
import { type Contract, labelOf, ofKind, type Recorded, recordedIn } from "./events.ts";
import { type Goalpost, movedGoalposts } from "./goalposts.ts";

const CHECKPOINT_STEPS = 8;
const CHECKPOINT_MS = 45 * MINUTE;

/** Where a run stands. Its strings are plain text, and hold words from outside. */
export interface Gate {
  /** As it stands now. */
  contract: Contract;
  tree?: string;
  /** Whether all is proven. */
  green: boolean;
  /** Why it is red. Empty when it is green. */
  objections: string[];
  criteria: CriterionState[];
  goalposts: Goalpost[];
  /** Criteria that were dropped without the owner's word. They must pass all the same. */
  owed: CriterionState[];
  drift: Flag[];
  /** Why no more work may start: the deadline, or checkpoints with no gain. */
  stop?: string;
  checkpointDue: boolean;
  trend: { at: number; percent: number; finished?: number; note?: string }[];
  nearMisses: string[];
  proven: string[];
  /** Never empty. */
  notProven: string[];
}

export interface Situation {
  now: number;
  /** The final tree. By default, the last that was recorded. */
  tree?: string;
  /** What a check of the journal and the evidence found. Any fault makes the gate red. */
  integrity?: { faults: readonly string[]; damaged: readonly string[] };
}

/** Undefined for entries with no contract. */
export function readGate(entries: readonly JournalEntry[], situation: Situation): Gate | undefined {
  const events = recordedIn(entries);
  const contract = ofKind(events, "contract").at(-1)?.contract;
  if (!contract) return undefined;
  const { now, tree = ofKind(events, "tree").at(-1)?.tree, integrity } = situation;
  const grounds = { receipts: ofKind(events, "receipt"), tree, damaged: integrity?.damaged ?? [] };
  const criteria = contract.criteria.map((criterion) => judge(criterion, grounds));
  const goalposts = movedGoalposts(events);
  const drift = findDrift(events);

  const dropped = goalposts.flatMap((goalpost) => {
    const command = goalpost.dropped?.command;
    if (!goalpost.dropped || !command || criteria.some((kept) => kept.command === command)) return [];
    return [{ ...goalpost, original: judge(goalpost.dropped, grounds) }];
  });
  const unmet = dropped.filter(({ original }) => original.status !== "passed");
  const describeUnmet = ({ change }: Goalpost): string => `Moved goalpost: ${change}, and the original is unmet`;
  const objections = [
    ...(integrity?.faults ?? []).map((fault) => `The record cannot be trusted: ${fault}`),
    ...(criteria.length === 0 ? ["There is no done-criterion"] : []),
    ...criteria.filter(({ status }) => status !== "passed").map(describeCriterion),
    ...unmet.filter(({ approved }) => !approved).map(describeUnmet),
  ];
  const passed = integrity?.faults.length ? [] : criteria.filter(({ status }) => status === "passed");
  const overdue = contract.deadline === undefined ? -1 : now - contract.deadline;
  const inTime = { ...grounds, receipts: grounds.receipts.filter(({ at }) => at <= (contract.deadline ?? Infinity)) };
  const late = passed.filter((criterion) => judge(criterion, inTime).status !== "passed");
  return {
    contract,
    tree,
    green: objections.length === 0,
    objections,
    criteria,
    goalposts,
    owed: dropped.filter(({ approved }) => !approved).map(({ original }) => original),
    drift,
    stop:
      overdue >= 0
        ? `The deadline passed ${formatDuration(overdue)} ago`
        : drift.find(({ kind, open }) => kind === "stalled" && open)?.message,
    checkpointDue: isCheckpointDue(events, now),
    trend: ofKind(events, "checkpoint").map(({ at, percent, finished, note }) => ({ at, percent, finished, note })),
    nearMisses: [
      ...passed.flatMap(({ name, failures }) => (failures ? `${name}: failed ${count(failures, "time")} first` : [])),
      ...criteria.flatMap(({ name, status, receipt }) =>
        status === "stale" && receipt?.exitCode === 0 ? `${name}: passed, but only on an earlier tree` : [],
      ),
      ...drift.filter(({ open }) => !open).map(({ message }) => message),
    ],
    proven: passed.map(describeCriterion),
    notProven: [
      ...objections,
      ...unmet.filter(({ approved }) => approved).map(describeUnmet),
      ...passed.flatMap(({ name, flaky }) =>
        flaky ? `That ${name} holds every time: it also failed on this tree` : [],
      ),
      ...late.map(({ name }) => `That this held by the deadline: ${name}`),
      ...contract.risks.map((risk) => `That this risk is ruled out: ${risk}`),
      "Anything that no criterion's command exercises",
    ],
  };
}

function describeCriterion(criterion: CriterionState): string {
  return `${labelOf(criterion)}: ${criterion.why}`;
}

function isCheckpointDue(events: readonly Recorded[], now: number): boolean {
  const last = Math.max(
    0,
    events.findLastIndex(({ kind }) => kind === "checkpoint"),
  );
  const steps = events.slice(last).filter(({ isStep }) => isStep).length;
  return steps >= CHECKPOINT_STEPS || now - (events[last]?.at ?? now) >= CHECKPOINT_MS;
}
