import type { Task } from "../../config/task-schema.ts";
import { describeError, reachOf } from "../../model/errors.ts";
import type { Demand, PassedOver } from "../source.ts";
import { capReached, type OpenWork } from "./caps.ts";
import { coolingDown, staysLocal, switchedOff, undeliverable } from "./eligibility.ts";
import { byCost, rankTasks } from "./rank.ts";
import type { Look, Standing } from "./standing.ts";

export interface Pick {
  standing: Standing;
  /** With the config's overrides. */
  task: Task;
  look: Exclude<Look, { against: string }>;
}

export interface Selection {
  standings: Standing[];
  tasks: readonly Task[];
  open: OpenWork[];
  slots: number;
  /** Why this shift cannot run the task just now, whatever the repo. */
  unaffordable(task: Task): PassedOver | undefined;
  /** Whether a job for this pair is under way, or was in this shift. */
  isTaken(repo: string, task: string): boolean;
}

/** Fills the slots with one task from each repo in turn, starting with the repo that has waited longest. */
export async function select(selection: Selection, demand: Demand): Promise<Pick[]> {
  const lastServed = new Map(
    selection.standings.map((standing) => [standing, demand.store.jobs.lastServed(standing.repo.name)]),
  );
  const turns = selection.standings
    .toSorted((a, b) => (lastServed.get(a) ?? 0) - (lastServed.get(b) ?? 0))
    .map((standing) => ({ standing, picks: picksFor(standing, selection, demand) }));

  const picks: Pick[] = [];
  for (let turn = turns.shift(); turn && picks.length < selection.slots; turn = turns.shift()) {
    try {
      const { value: pick } = await turn.picks.next();
      if (!pick) continue;
      picks.push(pick);
      if (takesRoom(pick.task, pick.standing))
        selection.open.push({ ...wanted(pick.task, pick.standing), label: `${pick.task.id} (planned)` });
      turns.push(turn);
    } catch (error) {
      if (reachOf(error) !== "job") throw error;
      demand.warn(error);
      demand.passOver({ repo: turn.standing.repo.name, reason: describeError(error) });
    }
  }
  return picks.sort((a, b) => byCost(a.task, b.task));
}

/** A repo's runnable tasks, best first. The free tests come before those that need the forge or the files. */
async function* picksFor(standing: Standing, selection: Selection, demand: Demand): AsyncGenerator<Pick, undefined> {
  const { repo, settings } = standing;
  const { order, config, clock } = demand;
  const tasks = selection.tasks.map((task) => ({ ...task, ...settings.tasks[task.id] }));
  const cooling = (task: Task, offeredAt?: number): PassedOver | undefined =>
    order.now ? undefined : coolingDown(task, { runs: standing.runs(task), offeredAt }, clock());
  const passOver = (task: Task, against: PassedOver | string | undefined): boolean => {
    if (against)
      demand.passOver({
        repo: repo.name,
        task: task.id,
        ...(typeof against === "string" ? { reason: against } : against),
      });
    return against !== undefined;
  };

  const enabled = tasks.filter(
    (task) => !passOver(task, switchedOff(task, settings) ?? undeliverable(task, repo, settings)),
  );
  for (const task of rankTasks(enabled, (each) => standing.runs(each)[0]?.updatedAt ?? 0)) {
    const against =
      (selection.isTaken(repo.name, task.id) ? "it already has a job" : undefined) ??
      cooling(task) ??
      standing.knownMisfit(task) ??
      (takesRoom(task, standing)
        ? capReached(wanted(task, standing), selection.open, { ...config, ...settings })
        : undefined) ??
      selection.unaffordable(task);
    if (passOver(task, against)) continue;
    const offered = (await standing.offers()).find(({ marker }) => marker.task === task.id);
    if (passOver(task, cooling(task, offered?.createdAt))) continue;
    const look = await standing.look(task);
    if ("against" in look) passOver(task, look.against);
    else yield { standing, task, look };
  }
}

function takesRoom(task: Task, { repo }: Standing): boolean {
  return task.output_mode === "pr" || !(repo.local || staysLocal(task));
}

function wanted(task: Task, { repo }: Standing): Omit<OpenWork, "label"> {
  return { repo: repo.name, kind: task.output_mode, task: task.id };
}
