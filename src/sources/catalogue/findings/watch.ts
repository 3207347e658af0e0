import type { Repo } from "../../../model/repo.ts";
import type { State } from "../../../store/state.ts";

// The repos that have open findings, so that looking for ticked boxes costs nothing for all the others.

const PREFIX = "findings-in:";

export function watchForTicks(state: State, repo: Repo): void {
  state.set(PREFIX + repo.name, repo);
}

export function stopWatching(state: State, repo: Repo): void {
  state.remove(PREFIX + repo.name);
}

export function watchedRepos(state: State): Repo[] {
  return state.list<Repo>(PREFIX).map(({ value }) => value);
}
