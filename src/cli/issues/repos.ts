import { existsSync } from "node:fs";
import { parse } from "yaml";
import { editConfig } from "../../config/edit.ts";
import type { Home } from "../../config/home.ts";
import { watchedRepos } from "../../config/load.ts";
import { isLocalName, parseRepoName, sameRepo } from "../../config/repo-name.ts";
import { readTextFile } from "../../config/yaml.ts";
import { NightshiftError, usageError } from "../../model/errors.ts";
import { openContext } from "../../shift/context.ts";
import { createConnection } from "../../shift/services.ts";
import { AGENT_LABEL, LABELS } from "../../sources/issues/labels.ts";
import { jobsOf } from "../../sources/issues/poll.ts";
import type { DefineCommand } from "../command.ts";

export const addCommand: DefineCommand = (command, terminal) => {
  command.argument("<repo>", "OWNER/NAME, or the repo's URL").action(async (typed: string) => {
    const name = forgeRepo(typed);
    const context = openContext(terminal.env);
    const forge = await createConnection(context, new AbortController().signal).hostedForge();
    const repo = await forge.getRepo(name);
    const obstacle =
      (repo.archived && "is archived") ||
      (!repo.canPush && "does not let this token's account push") ||
      (!repo.takesIssues && "has its issues turned off") ||
      (!repo.takesPullRequests && "has its pull requests turned off");
    if (obstacle) {
      const cause = `${repo.name} ${obstacle}`;
      throw new NightshiftError({
        code: "unwatchable",
        reach: "job",
        cause,
        remedy: "Change that, then add it again.",
      });
    }
    await forge.ensureLabels(repo, LABELS);
    const [key = repo.name] = entriesFor(context.home, repo.name).map(([key]) => key);
    editConfig(context.home, (draft) => draft.set(["per_repo", key, "watch"], true));
    terminal.print(
      `Watching ${repo.name}. Label an issue \`${AGENT_LABEL}\`: the next \`nightshift run\` takes it up, or ` +
        "`nightshift watch` within seconds.",
    );
    if (context.config.providers.length === 0)
      terminal.warn("nightshift: No provider is configured, so issues will wait. Run `nightshift init`.");
  });
};

export const removeCommand: DefineCommand = (command, terminal) => {
  command.argument("<repo>", "OWNER/NAME, or the repo's URL").action((typed: string) => {
    const name = forgeRepo(typed);
    const { home, config, store } = openContext(terminal.env);
    const isWatched = (names: string[]): boolean => names.some((watched) => sameRepo(watched, name));
    if (!isWatched(watchedRepos(config))) return terminal.print(`${name} is not watched.`);
    const entries = entriesFor(home, name);
    const edited = editConfig(home, (draft) => {
      for (const [key, settings] of entries)
        draft.remove(Object.keys(settings ?? {}).length > 1 ? ["per_repo", key, "watch"] : ["per_repo", key]);
      if (Object.keys(config.per_repo).length === 1 && Object.keys(entries[0]?.[1] ?? {}).length === 1)
        draft.remove(["per_repo"]);
    });
    // It came through a YAML anchor that other repos may share.
    if (isWatched(watchedRepos(edited)))
      throw usageError(`${name} is still watched`, `Take \`watch\` out of its settings in ${home.config}.`);
    for (const { id, state } of jobsOf(store.jobs.unfinished(), name).values()) {
      if (state === "waiting")
        store.journal.append(id, {
          type: "job-ended",
          outcome: "no-changes",
          reason: "The repo is no longer watched.",
        });
    }
    terminal.print(`No longer watching ${name}. Its labels, comments and pull requests stay.`);
  });
};

function forgeRepo(typed: string): string {
  const name = parseRepoName(typed.trim(), "/");
  if (name && !isLocalName(name)) return name;
  throw usageError(`${JSON.stringify(typed)} is not a repo on a forge`, "Write it as OWNER/NAME.");
}

/** A repo's entries under `per_repo`, by their keys as they were typed, which may be URLs. */
function entriesFor({ config, dir }: Home, name: string): [string, object | null][] {
  const document: Record<string, object | null> = (existsSync(config) && parse(readTextFile(config))) || {};
  const perRepo = Object.entries(document).find(([key]) => key.toLowerCase() === "per_repo")?.[1];
  return Object.entries(perRepo ?? {}).filter(([key]) => sameRepo(parseRepoName(key, dir) ?? key, name));
}
