import { existsSync } from "node:fs";
import type { Home } from "./home.ts";
import { isLocalName, sameRepo } from "./repo-name.ts";
import { type Config, configSchema, type RepoSettings } from "./schema.ts";
import { findTaskFiles } from "./task-files.ts";
import { parseYaml, readTextFile } from "./yaml.ts";

export function loadConfig(home: Home): Config {
  const schema = configSchema({ dir: home.dir, taskIds: [...findTaskFiles(home).keys()] });
  return parseYaml(existsSync(home.config) ? readTextFile(home.config) : "", schema, home.config);
}

/** The general settings with those of `per_repo` laid over them. */
export function settingsFor(config: Config, repo: string): RepoSettings {
  const own = Object.entries(config.per_repo).find(([name]) => sameRepo(name, repo))?.[1] ?? {};
  const tasks = Object.entries(own.tasks ?? {}).map(([id, task]) => [id, { ...config.tasks[id], ...task }]);
  return { ...config, ...own, tasks: { ...config.tasks, ...Object.fromEntries(tasks) } };
}

/** The repos whose labelled issues are served. */
export function watchedRepos(config: Config): string[] {
  return Object.entries(config.per_repo).flatMap(([name, { watch }]) => (watch && !isLocalName(name) ? name : []));
}
