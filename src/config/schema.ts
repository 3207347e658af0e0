import * as z from "zod";
import { CATEGORIES, COST_TIERS } from "../model/task.ts";
import { attentionSettings } from "./attention-schema.ts";
import { issueSettings, ownIssueSettings, watchSettings } from "./issue-schema.ts";
import { suggest } from "./messages.ts";
import { morningSettings } from "./morning-schema.ts";
import { planSettings } from "./plan-schema.ts";
import { providerSchema } from "./provider-schema.ts";
import { parseOwner, parseRepoName } from "./repo-name.ts";
import { scheduleFault } from "./schedule.ts";
import { flag, httpUrl, list, numeric, oneOf, percent, text, whole } from "./values.ts";

/** What a config's values are checked against. */
export interface Surroundings {
  /** The folder that relative paths start from. */
  dir: string;
  taskIds: readonly string[];
}

const positive = numeric(z.number().positive());

function parsedBy(parse: (typed: string) => string | undefined, expected: string) {
  return text
    .refine((typed) => parse(typed) !== undefined, `expected ${expected}`)
    .overwrite((typed) => parse(typed) ?? typed);
}

/** The settings that `per_repo` can set again for one repo. */
function repoSettings({ taskIds }: Surroundings) {
  const taskId = z
    .string()
    .trim()
    .toLowerCase()
    .refine((id) => taskIds.includes(id), {
      error: ({ input }) => `unknown task "${input}"${suggest(String(input), taskIds)}`,
    });
  const taskOverride = z.strictObject({
    cooldown_hours: numeric(z.number().min(0)).optional(),
    cost_tier: oneOf(COST_TIERS).optional(),
    instructions: text.optional(),
  });
  return {
    max_prs_per_repo: whole(0).default(2),
    max_issues_per_repo: whole(0).default(3),
    max_diff_lines: whole(1).default(400),
    max_review_iterations: whole(1, 20).default(3),
    enabled_categories: list(oneOf(CATEGORIES)).nullable().default(null),
    enabled_tasks: list(taskId).nullable().default(null),
    disabled_tasks: list(taskId).default([]),
    max_cost_tier: oneOf(COST_TIERS).default("very_high"),
    tasks: z.record(taskId, taskOverride).default({}),
    title_prefix: z.string().trim().default("[nightshift]"),
    install: list(text).nullable().default(null),
    checks: list(text).nullable().default(null),
    allow_workflow_changes: flag.default(false),
    security_advisories: flag.default(false),
    ...attentionSettings,
    ...issueSettings,
  };
}

type WithoutDefaults<Shape extends Record<string, z.ZodDefault>> = {
  [Key in keyof Shape]: z.ZodOptional<ReturnType<Shape[Key]["unwrap"]>>;
};

function withoutDefaults<Shape extends Record<string, z.ZodDefault>>(shape: Shape): WithoutDefaults<Shape> {
  const entries = Object.entries(shape).map(([key, schema]) => [key, z.optional(schema.unwrap())]);
  return Object.fromEntries(entries);
}

const limits = z.strictObject({
  first_output_seconds: positive.default(120),
  idle_minutes: positive.default(15),
  step_minutes: positive.default(45),
  command_minutes: positive.default(20),
  turns: whole(1).default(100),
  job_tokens: whole(1).optional(),
  memory_mb: whole(64).default(4096),
  output_mb: positive.default(5),
});

export function configSchema(surroundings: Surroundings) {
  const repoName = parsedBy((typed) => parseRepoName(typed, surroundings.dir), "OWNER/NAME, a repo's URL or a path");
  const perRepo = repoSettings(surroundings);
  return z.strictObject({
    owners: list(parsedBy(parseOwner, "an account's name")).default([]),
    repos: list(repoName).default([]),
    forge: z
      .strictObject({ kind: oneOf(["github", "gitea"]).default("github"), api_url: httpUrl.optional() })
      .refine((forge) => forge.kind === "github" || forge.api_url, "expected api_url, such as https://HOST/api/v1")
      .prefault({}),
    providers: list(providerSchema)
      .refine(
        (providers) => new Set(providers.map(({ name, kind }) => name ?? kind)).size === providers.length,
        "expected a `name` of its own for each provider of the same kind",
      )
      .default([]),
    exclude_repos: list(text).default([]),
    public_only: flag.default(true),
    max_inactive_days: whole(0).default(30),
    min_size_kb: whole(0).default(10),
    max_repos_to_consider: whole(1).default(30),
    tasks_per_run: whole(0).default(3),
    max_parallel: whole(1, 32).default(1),
    max_open_prs: whole(0).default(10),
    max_open_issues: whole(0).default(15),
    budget_reserve_percent: percent.default(20),
    schedule: text
      .refine((cron) => !scheduleFault(cron), { error: ({ input }) => scheduleFault(String(input)) })
      .optional(),
    keep_days: whole(1).default(30),
    limits: limits.prefault({}),
    ...morningSettings,
    ...planSettings,
    ...watchSettings,
    ...perRepo,
    per_repo: z.record(repoName, z.strictObject({ ...withoutDefaults(perRepo), ...ownIssueSettings })).default({}),
  });
}

export type Config = z.output<ReturnType<typeof configSchema>>;
export type RepoSettings = Pick<Config, keyof ReturnType<typeof repoSettings>>;
