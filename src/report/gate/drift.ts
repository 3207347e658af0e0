import picomatch from "picomatch";
import type { Recorded } from "./events.ts";

const EDITS_WITHOUT_CHECK = 4;
const CHECKPOINTS_WITHOUT_GAIN = 3;

/** Words of a non-goal that do not say what it is about. */
const FILLER = new Set(
  `a add adding an and any anything at avoid change changes changing code do don dont edit editing file files folder for
  in into its leave alone modify modifying module never new no not of on or refactor refactoring rewrite rewriting t the
  to touch touching with work`.split(/\s+/),
);

export interface Flag {
  kind: "thrashing" | "non-goal" | "stalled";
  at: number;
  message: string;
  /** False once a check or a gain has answered it. */
  open: boolean;
}

export function findDrift(events: readonly Recorded[]): Flag[] {
  return [...thrashing(events), ...nonGoalWork(events), ...stalls(events)].sort((a, b) => a.at - b.at);
}

function thrashing(events: readonly Recorded[]): Flag[] {
  const flags: Flag[] = [];
  const edits = new Map<string, number>();
  for (const event of events) {
    if (event.kind === "receipt" && !event.edited?.length) {
      edits.clear();
      for (const flag of flags) flag.open = false;
    }
    for (const file of filesOf(event)) {
      edits.set(file, (edits.get(file) ?? 0) + 1);
      const message = `${file} was edited ${EDITS_WITHOUT_CHECK} times with no check`;
      if (edits.get(file) === EDITS_WITHOUT_CHECK) flags.push({ kind: "thrashing", at: event.at, message, open: true });
    }
  }
  return flags;
}

/** Work is held against the non-goals of its own time, so removing one later hides nothing. */
function nonGoalWork(events: readonly Recorded[]): Flag[] {
  const flags = new Map<string, Flag>();
  let nonGoals: string[] = [];
  for (const event of events) {
    if (event.kind === "contract") nonGoals = event.contract.nonGoals;
    const subjects = [...filesOf(event), ...(event.kind === "work" ? [event.summary] : [])];
    for (const nonGoal of nonGoals.filter((one) => !flags.has(one))) {
      const subject = subjects.find(concerns(nonGoal));
      const message = `Work on the non-goal "${nonGoal}": ${subject}`;
      if (subject) flags.set(nonGoal, { kind: "non-goal", at: event.at, message, open: true });
    }
  }
  return [...flags.values()];
}

/** A non-goal covers the paths and globs that it names, and anything that has all of its telling words. */
function concerns(nonGoal: string): (subject: string) => boolean {
  const paths = nonGoal
    .split(/[\s,;"'`]+/)
    .filter((token) => /[/*]|\.\w/.test(token))
    .map((token) => token.replace(/^\.?\/|[./]+$/g, ""));
  const isNamed = picomatch(
    paths.flatMap((path) => [`**/${path}`, `**/${path}/**`]),
    { dot: true },
  );
  const words = wordsOf(nonGoal);
  return (subject) => {
    const found = wordsOf(subject);
    return isNamed(subject) || (words.length > 0 && words.every((word) => found.includes(word)));
  };
}

function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/s$/, ""));
}

function stalls(events: readonly Recorded[]): Flag[] {
  const flags: Flag[] = [];
  let best = 0;
  let mostFinished = 0;
  let flat = 0;
  let job: string | undefined;
  for (const event of events) {
    const gained =
      event.kind === "checkpoint" &&
      (event.percent > best || event.percent >= 100 || (event.finished ?? 0) > mostFinished);
    // A retry is a new job, and gets a fresh count.
    if (gained || event.job !== job) {
      flat = 0;
      for (const flag of flags) flag.open = false;
    }
    job = event.job;
    if (event.kind !== "checkpoint") continue;
    best = Math.max(best, event.percent);
    mostFinished = Math.max(mostFinished, event.finished ?? 0);
    const message = `${CHECKPOINTS_WITHOUT_GAIN} checkpoints in a row brought no gain on ${best}%`;
    if (!gained && ++flat === CHECKPOINTS_WITHOUT_GAIN)
      flags.push({ kind: "stalled", at: event.at, message, open: true });
  }
  return flags;
}

function filesOf(event: Recorded): string[] {
  if (event.kind === "work") return event.files;
  return event.kind === "receipt" || event.kind === "tree" ? (event.edited ?? []) : [];
}
