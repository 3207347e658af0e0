import type { RepoSettings } from "../../../config/schema.ts";
import type { Task } from "../../../config/task-schema.ts";
import type { JobSummary } from "../../../model/job.ts";
import type { PassedOver } from "../../source.ts";
import type { Steering } from "../attention/boxes.ts";
import { type Caps, capReached, type OpenWork } from "../attention/caps.ts";
import { narrow, type Wishes } from "../attention/repo-file.ts";
import { explainSilence, type Silence, silenceIn } from "../attention/silence.ts";
import type { Ledger } from "../attention/trace.ts";
import type { Candidate } from "../discover.ts";
import { coolingDown, switchedOff, takesRoom, undeliverable } from "./eligibility.ts";
import { appealOf, byCost, type Contender, explore, LEAST_APPEAL, rank, tallyVerdicts } from "./rank.ts";

/** What is known of one repo without asking the forge or reading its files. */
export interface Standing {
  repo: Candidate;
  settings: RepoSettings;
  /** Absent until the repo has been read once. */
  ledger?: Ledger;
  steering: Steering;
  /** Its last two catalogue jobs, latest first. */
  recent: readonly JobSummary[];
  /** The task's ended jobs here, latest first. */
  runs(task: string): readonly JobSummary[];
  /** Why tasks did not fit when we last looked, if nothing has been pushed since. */
  misfits: Readonly<Record<string, string>>;
}

export interface Situation {
  standings: readonly Standing[];
  tasks: readonly Task[];
  open: readonly OpenWork[];
  /** The pairs that have a job under way, or had one in this shift. */
  taken: readonly { repo: string; task: string }[];
  caps: Pick<Caps, "max_open_prs" | "max_open_issues">;
  slots: number;
  /** `--now`, which overrules cooldowns, pauses and all that was learned. */
  forced: boolean;
  now: number;
  /** Why this shift cannot run the task just now, whatever the repo. */
  unaffordable(task: Task): PassedOver | undefined;
}

/**
 * What a look at the repo's files says of a task. `pending`: a dry run, which fetches nothing, could not look.
 * `ticksOffOnly`: the probe finds nothing any more, so all that is left is to tick off what its issue says.
 */
export type Look =
  | { against: string }
  | { pending: true }
  | { references: string[]; evidence: string; map: string; reason?: string; ticksOffOnly?: true };

/** What is too dear to read for every repo. An answer of undefined means that the repo could not be read. */
export type Question = { repo: Candidate } & (
  | { about: "ledger" }
  | { about: "wishes" }
  | { about: "look"; task: Task; hasIssue: boolean }
);
type Asking<Result> = Generator<Question, Result, unknown>;

export interface Choice {
  repo: Candidate;
  /** As the repo's own file narrows them. */
  settings: RepoSettings;
  ledger: Ledger;
  /** With the config's overrides. */
  task: Task;
  look: Exclude<Look, { against: string }>;
  why: string;
  /** It takes the last room for a pull request, in a repo whose owner is answering. */
  isLastSlot: boolean;
}

export interface Plan {
  /** Cheapest first. */
  picks: Choice[];
  passedOver: PassedOver[];
}

/** The plan so far, which each repo's turn adds to. */
interface Table extends Situation, Plan {
  open: OpenWork[];
  ledgers: Map<Standing, Ledger>;
}

/**
 * Fills the slots with one task from each repo in turn, starting with the repo that has waited longest. It does no I/O
 * and reads no clock: it yields a question for each further fact, so the same facts always give the same plan.
 */
export function* select(situation: Situation): Asking<Plan> {
  const ledgers = new Map(situation.standings.flatMap((each) => (each.ledger ? [[each, each.ledger] as const] : [])));
  const table: Table = { ...situation, open: [...situation.open], ledgers, picks: [], passedOver: [] };
  const isWanted = (standing: Standing): number => Number(standing.steering.next.length > 0);
  const turns = situation.standings
    .toSorted((a, b) => isWanted(b) - isWanted(a) || lastServed(a) - lastServed(b))
    .map((standing) => ({ standing, tried: new Set<string>() }));

  for (let turn = turns.shift(); turn; turn = turns.shift()) {
    const { standing, tried } = turn;
    if (table.picks.length >= table.slots) {
      if (contenders(standing, table, tried).length === 0) continue;
      table.passedOver.push({ reason: "tasks_per_run is reached", limit: "tasks_per_run" });
      break;
    }
    const pick = yield* takeTurn(standing, table, tried);
    if (!pick) continue;
    table.picks.push(pick);
    turns.push(turn);
  }
  return { picks: table.picks.sort((a, b) => byCost(a.task, b.task)), passedOver: table.passedOver };
}

/** The free tests come before those that need the forge or the files. */
function* takeTurn(known: Standing, table: Table, tried: Set<string>): Asking<Choice | undefined> {
  const { repo } = known;
  const passOver = (reason: string, task?: Task): undefined => {
    table.passedOver.push({ repo: repo.name, task: task?.id, reason });
  };
  if (contenders(known, table, tried).length === 0) return undefined;
  const ledger = (yield { about: "ledger", repo }) as Ledger | undefined;
  if (!ledger) return undefined;
  table.ledgers.set(known, ledger);
  if (ledger !== known.ledger && contenders(known, table, tried).length === 0) return undefined;
  const wishes = (yield { about: "wishes", repo }) as Wishes | undefined;
  if (!wishes || "against" in wishes) return wishes && passOver(wishes.against);
  const settings = narrow(known.settings, wishes);

  for (const { task, why } of inOrder(contenders(known, table, tried, settings), known, ledger, table)) {
    tried.add(task.id);
    const hasIssue = table.open.some(
      (work) => work.repo === repo.name && work.task === task.id && work.kind === "issue",
    );
    const look = (yield { about: "look", repo, task, hasIssue }) as Look | undefined;
    if (!look) return undefined;
    if ("against" in look) {
      passOver(look.against, task);
      continue;
    }
    const work = { repo: repo.name, kind: task.output_mode, task: task.id, label: `${task.id} (planned)` };
    if (takesRoom(task, repo)) table.open.push(work);
    const isFull = capReached({ ...work, task: "" }, table.open, capsFor(settings, table)) !== undefined;
    const isLastSlot = work.kind === "pr" && isFull && silencesOver(known, table).length === 0;
    return { repo, settings, ledger, task, look, why, isLastSlot };
  }
  return undefined;
}

/** The repo's tasks that nothing known so far speaks against. The others are noted with their reasons. */
function contenders(standing: Standing, table: Table, tried: Set<string>, settings = standing.settings): Task[] {
  const { repo, steering } = standing;
  const { forced, now } = table;
  const ledger = table.ledgers.get(standing);
  const hold = forced ? undefined : heldBack(standing, table);
  if (hold) table.passedOver.push({ repo: repo.name, ...hold });

  const caps = capsFor(settings, table);
  const objection = (task: Task): PassedOver | string | undefined => {
    const isAskedFor = forced || steering.next.includes(task.id);
    const wanted = { repo: repo.name, kind: task.output_mode, task: task.id };
    const offered = ledger?.traces.find((trace) => trace.task === task.id);
    return (
      switchedOff(task, settings) ??
      undeliverable(task, repo, settings) ??
      (!isAskedFor && steering.pausedTasks.includes(task.id) ? "it is paused on the dashboard" : undefined) ??
      (table.taken.some((job) => job.repo === repo.name && job.task === task.id)
        ? "it already has a job"
        : undefined) ??
      standing.misfits[task.id] ??
      (takesRoom(task, repo) ? capReached(wanted, table.open, caps) : undefined) ??
      (isAskedFor ? undefined : coolingDown(task, { runs: standing.runs(task.id), offered }, now)) ??
      table.unaffordable(task)
    );
  };
  return table.tasks
    .filter(({ id }) => !tried.has(id) && (!hold || steering.next.includes(id)))
    .map((task) => (task.id in settings.tasks ? { ...task, ...settings.tasks[task.id] } : task))
    .filter((task) => {
      const against = objection(task);
      const note = typeof against === "string" ? { reason: against } : against;
      if (note) table.passedOver.push({ repo: repo.name, task: task.id, ...note });
      return !note;
    });
}

/** Why the whole repo waits. */
function heldBack(standing: Standing, table: Table): PassedOver | undefined {
  if (standing.steering.paused) return { reason: "it is paused on its dashboard" };
  const closed = silencesOver(standing, table).find(({ nextAt, isUsed }) => isUsed || nextAt > table.now);
  return closed && explainSilence(closed, table.now);
}

/** In this repo, and in all of them together. `isUsed`: the plan already holds the one job that it allows. */
function silencesOver(standing: Standing, table: Table): (Silence & { isUsed: boolean })[] {
  // A repo that was never read may hold the very answer that ends the silence.
  if (!table.ledgers.has(standing)) return [];
  return [[standing], table.standings].flatMap((scope) => {
    const ledgers = scope.flatMap((each) => table.ledgers.get(each) ?? []);
    const silence = silenceIn(ledgers, Math.max(...scope.map(lastServed)), table.now);
    return silence
      ? { ...silence, isUsed: table.picks.some((pick) => scope.some(({ repo }) => repo === pick.repo)) }
      : [];
  });
}

function inOrder(tasks: Task[], standing: Standing, ledger: Ledger, table: Table): { task: Task; why: string }[] {
  const { repo, steering, recent } = standing;
  const tallies = tallyVerdicts(ledger, [...table.ledgers.values()], table.now);
  const all = tasks.map((task): Contender => {
    const runs = standing.runs(task.id);
    return { task, runs, appeal: appealOf(task, runs, tallies.get(task.id)) };
  });
  const asked = all.filter(({ task }) => steering.next.includes(task.id));
  const others = all.filter((contender) => !asked.includes(contender));
  const planned = table.picks.filter((pick) => pick.repo === repo).map(({ task }) => task.id);
  const first = asked.map(({ task }) => ({ task, why: "asked for on the dashboard" }));

  // The seed moves with the repo's jobs and not with the clock, so a dry run draws what the next real run draws.
  const drawn = tallies.size > 0 && explore(others, `${repo.name} ${recent[0]?.id} ${planned.length}`);
  if (drawn) return [...first, ...drawn.map(({ task }) => ({ task, why: "drawn at random, to keep learning" }))];

  const lastTwo = [...planned.toReversed(), ...recent.map(({ task }) => task)].slice(0, 2);
  const changes = lastTwo.filter((id) => table.tasks.find((task) => task.id === id)?.output_mode === "pr");
  const ranked = rank(others, changes.length === 2).flatMap(({ task, appeal, runs }) => {
    const chance = `${Math.round(100 * appeal)}% likely to be wanted`;
    if (appeal >= LEAST_APPEAL || table.forced) {
      const history = runs.length > 0 ? "due again" : "not run here before";
      return { task, why: tallies.has(task.id) ? `${history}, ${chance}` : history };
    }
    const reason = `its work was turned down or ignored, so it rests (${chance})`;
    table.passedOver.push({ repo: repo.name, task: task.id, reason, limit: "unwanted work" });
    return [];
  });
  return [...first, ...ranked];
}

function capsFor({ max_prs_per_repo, max_issues_per_repo }: RepoSettings, { caps }: Table): Caps {
  return {
    max_prs_per_repo,
    max_issues_per_repo,
    max_open_prs: caps.max_open_prs,
    max_open_issues: caps.max_open_issues,
  };
}

function lastServed({ recent }: Standing): number {
  return recent[0]?.updatedAt ?? 0;
}
