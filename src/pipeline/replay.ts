import type { Ending, FinishedStep, JournalEntry } from "../model/job.ts";
import type { Recipe, Step } from "./step.ts";

export type Move = { key: string; step: Step } | { ending: Ending };

/** What a job does next, as a pure function of its journal. Steps are matched by name and turn, not by position. */
export function nextMove(recipe: Recipe, journal: readonly JournalEntry[]): Move {
  const results = new Map(finishedSteps(journal).map(({ key, result }) => [key, result]));
  const turns = new Map<string, number>();
  let state = recipe.next();
  while (!state.done) {
    const step = state.value;
    turns.set(step.name, (turns.get(step.name) ?? 0) + 1);
    const key = `${step.name}#${turns.get(step.name)}`;
    if (!results.has(key)) return { key, step };
    state = recipe.next(results.get(key));
  }
  return { ending: state.value };
}

export function finishedSteps(journal: readonly JournalEntry[]): FinishedStep[] {
  return journal.flatMap(({ event }) => (event.type === "step-finished" ? [event] : []));
}
