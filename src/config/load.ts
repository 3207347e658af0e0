import { existsSync } from "node:fs";
import type { Home } from "./home.ts";
import { isLocalName, sameRepo } from "./repo-name.ts";
import { type Config, configSchema, type RepoSettings } from "./schema.ts";
import { inShard, type Shard, shareOf } from "./shard.ts";
import { findTaskFiles } from "./task-files.ts";
import { parseYaml, readTextFile } from "./yaml.ts";

export function loadConfig(home: Home): Config {
  const schema = configSchema({ dir: home.dir, taskIds: [...findTaskFiles(home).keys()] });
  const config = parseYaml(existsSync(home.config) ? readTextFile(home.config) : "", schema, home.config);
  return home.shard ? partOf(config, home.shard) : config;
}

/** What one shard may spend, open and watch. */
function partOf(config: Config, shard: Shard): Config {
  const perRepo = Object.entries(config.per_repo).map(([name, own]) => [
    name,
    inShard(name, shard) ? own : { ...own, watch: false },
  ]);
  return {
    ...config,
    max_open_prs: shareOf(config.max_open_prs, shard),
    max_open_issues: shareOf(config.max_open_issues, shard),
    per_repo: Object.fromEntries(perRepo),
    providers: config.providers.map((provider) =>
      provider.kind === "budget"
        ? { ...provider, tokens_per_day: Math.max(1, shareOf(provider.tokens_per_day, shard)) }
        : provider,
    ),
  };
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
