import * as z from "zod";
import { suggest } from "../../../config/messages.ts";
import type { RepoSettings } from "../../../config/schema.ts";
import { findTaskFiles } from "../../../config/task-files.ts";
import { flag, list, oneOf, text, whole } from "../../../config/values.ts";
import { parseYaml } from "../../../config/yaml.ts";
import type { Tree } from "../../../model/change.ts";
import { describeError } from "../../../model/errors.ts";
import type { Repo } from "../../../model/repo.ts";
import { CATEGORIES, COST_TIERS } from "../../../model/task.ts";
import type { Services } from "../../../pipeline/step.ts";

const PATHS = [".github/nightshift.yaml", ".github/nightshift.yml", ".nightshift.yaml", ".nightshift.yml"];
const MAX_LENGTH = 64 * 1024;

function fileSchema(taskIds: readonly string[]) {
  // A misspelt id in `disabled_tasks` would let the very task run that the repo turned down.
  const taskId = text.pipe(
    z
      .string()
      .toLowerCase()
      .refine((id) => taskIds.includes(id), {
        error: ({ input }) => `unknown task "${input}"${suggest(String(input), taskIds)}`,
      }),
  );
  return z
    .strictObject({
      enabled: flag,
      enabled_categories: list(oneOf(CATEGORIES)),
      enabled_tasks: list(taskId),
      disabled_tasks: list(taskId),
      max_cost_tier: oneOf(COST_TIERS),
      max_prs_per_repo: whole(0),
      max_issues_per_repo: whole(0),
      max_diff_lines: whole(1),
      dashboard: flag,
    })
    .partial();
}

type Limits = z.output<ReturnType<typeof fileSchema>>;

/** What a repo's own files ask for, or why it is to be left alone. */
export type Wishes = { limits: Limits[] } | { against: string; unreadable?: true };

export async function readWishes(tree: Tree, taskIds: readonly string[]): Promise<Wishes> {
  const limits = [];
  const unreadable = (fault: string): Wishes => ({
    against: `its own settings cannot be read, so it is left alone: ${fault}`,
    unreadable: true,
  });
  for (const path of PATHS.filter((known) => tree.paths.includes(known))) {
    const source = await tree.read(path);
    if (source === undefined) return unreadable(`${path} is not a regular file`);
    if (source.length > MAX_LENGTH) return unreadable(`${path} is larger than the limit of 64 KB`);
    try {
      limits.push(parseYaml(source, fileSchema(taskIds), path));
    } catch (error) {
      return unreadable(describeError(error).replaceAll("\n", "; "));
    }
    if (limits.at(-1)?.enabled === false) return { against: `it has opted out in ${path}` };
  }
  return { limits };
}

/** As they stand on the default branch now. */
export async function fetchWishes({ workspaces, home }: Services, repo: Repo): Promise<Wishes> {
  const mirror = await workspaces.mirror(repo);
  return readWishes(await mirror.snapshot(await mirror.update()), [...findTaskFiles(home).keys()]);
}

/** Takes the tighter value of each setting, so that a repo can never widen what its owner's config allows. */
export function narrow(settings: RepoSettings, { limits }: { limits: Limits[] }): RepoSettings {
  return limits.reduce(tighten, settings);
}

function tighten(ours: RepoSettings, theirs: Limits): RepoSettings {
  const common = <Name>(allowed: Name[] | null, wished: Name[] | undefined): Name[] | null =>
    wished?.filter((name) => allowed?.includes(name) ?? true) ?? allowed;
  return {
    ...ours,
    enabled_categories: common(ours.enabled_categories, theirs.enabled_categories),
    enabled_tasks: common(ours.enabled_tasks, theirs.enabled_tasks),
    disabled_tasks: [...ours.disabled_tasks, ...(theirs.disabled_tasks ?? [])],
    max_cost_tier:
      COST_TIERS.find((tier) => tier === ours.max_cost_tier || tier === theirs.max_cost_tier) ?? ours.max_cost_tier,
    max_prs_per_repo: Math.min(ours.max_prs_per_repo, theirs.max_prs_per_repo ?? Infinity),
    max_issues_per_repo: Math.min(ours.max_issues_per_repo, theirs.max_issues_per_repo ?? Infinity),
    max_diff_lines: Math.min(ours.max_diff_lines, theirs.max_diff_lines ?? Infinity),
    dashboard: ours.dashboard && theirs.dashboard !== false,
  };
}
