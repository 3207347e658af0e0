import * as z from "zod";
import { flag, httpUrl, list, oneOf, percent, text, whole } from "./values.ts";

const CLI_NAMES = ["claude", "codex", "opencode", "copilot"] as const;
export type CliName = (typeof CLI_NAMES)[number];

/** The CLIs that can draw on each provider. A command agent goes with any. */
const CLIS_FOR: Readonly<Record<string, readonly CliName[]>> = {
  zai: ["claude", "opencode"],
  claude: ["claude"],
  codex: ["codex"],
  copilot: ["copilot"],
  budget: CLI_NAMES,
};

/** Lets a bare value stand for an object that has it under `key`. */
function shorthand<Schema extends z.ZodType>(key: string, schema: Schema) {
  return z.preprocess((value) => (typeof value === "string" ? { [key]: value } : value), schema);
}

const variable = text.pipe(
  z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable, not its value"),
);

const agentSchema = shorthand(
  "kind",
  z
    .strictObject({
      kind: oneOf(CLI_NAMES).optional().describe("Which CLI does the work. The default is the provider's own."),
      path: text.optional().describe("The CLI's binary, when it is not on the PATH."),
      command: list(text).optional().describe("Any program and its arguments, in place of a known CLI."),
      env: list(variable).default([]).describe("Names of further environment variables that the agent may have."),
      hosts: list(text).default([]).describe("Further hosts that the agent may reach, as host or host:port."),
      paths: list(text).default([]).describe("Further files and folders that the agent may read."),
    })
    .refine((agent) => !agent.command || !(agent.kind || agent.path), {
      path: ["command"],
      error: "expected either `command`, or `kind` and `path`, but not both",
    })
    .refine((agent) => agent.command?.length !== 0, { path: ["command"], error: "expected a program to run" }),
);

const STEP_NAMES = ["plan", "implement", "review", "analyse", "audit"] as const;

const effort = oneOf(["minimal", "low", "medium", "high", "xhigh", "max"]);

const stepSchema = shorthand(
  "model",
  z.strictObject({
    model: text.optional().describe("The model for this step."),
    effort: effort.optional().describe("How hard the model thinks in this step."),
  }),
);

const ceilingSchema = z.union(
  [
    percent,
    z.strictObject({
      five_hour: percent.optional().describe("The ceiling for the five-hour window."),
      weekly: percent.optional().describe("The ceiling for weekly windows."),
      monthly: percent.optional().describe("The ceiling for monthly windows."),
    }),
  ],
  { error: "expected a percentage from 0 to 100, or one each for five_hour, weekly and monthly" },
);

const model = text.describe("The model for every step that names none of its own.");
const keyEnv = variable.describe("The environment variable that holds the bot's credential for this provider.");

const shared = {
  name: text.optional().describe("What to call this provider in output. The default is its kind."),
  agent: agentSchema.optional().describe("The program that does the work: a CLI's name, or its settings."),
  reviewer: agentSchema.optional().describe("Another agent for the review step. It draws on this provider too."),
  model: model.optional(),
  effort: effort.optional().describe("How hard the model thinks in every step that names no effort of its own."),
  steps: z
    .partialRecord(z.enum(STEP_NAMES), stepSchema)
    .default({})
    .describe("Model and effort by step: plan, implement, review, analyse, audit."),
  model_url: httpUrl.optional().describe("Where the agent sends model requests, in place of the provider's address."),
  ceiling_percent: ceilingSchema.optional().describe("Start nothing once this much of a window is used."),
};

function kind<const Name extends string>(name: Name, meaning: string) {
  return z.literal(name).describe(meaning);
}

const byKind = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: kind("zai", "A Z.ai or Zhipu GLM Coding Plan."),
    ...shared,
    model: model.default("glm-5.1"),
    key_env: keyEnv.default("GLM_API_KEY"),
    api_url: httpUrl.default("https://api.z.ai").describe("Use https://open.bigmodel.cn for a mainland account."),
    personal_plan: flag
      .default(false)
      .describe(
        "The key is a personal plan's, which stops at its limit. Leave it off for a Team plan, which can bill.",
      ),
  }),
  z.strictObject({
    kind: kind("claude", "A Claude subscription."),
    ...shared,
    key_env: keyEnv.default("CLAUDE_CODE_OAUTH_TOKEN"),
  }),
  z.strictObject({ kind: kind("codex", "A ChatGPT subscription."), ...shared }),
  z.strictObject({
    kind: kind("copilot", "A GitHub Copilot subscription."),
    ...shared,
    key_env: keyEnv.default("COPILOT_GITHUB_TOKEN"),
    api_url: httpUrl.default("https://api.github.com").describe("The GitHub API that reports the quota."),
  }),
  z.strictObject({
    kind: kind("budget", "No quota API: Nightshift counts its own tokens, and may spend them at any hour."),
    ...shared,
    agent: agentSchema.describe("The program that does the work: a CLI's name, or its settings."),
    key_env: keyEnv.optional(),
    ceiling_percent: percent.optional().describe("Start nothing once this much of the budget is used."),
    tokens_per_day: whole(1).describe("How many tokens may be spent in a day."),
  }),
]);

export type ProviderConfig = z.infer<typeof byKind>;
export type AgentConfig = z.infer<typeof agentSchema>;

function checkAgents(provider: ProviderConfig, context: z.RefinementCtx): void {
  const allowed = CLIS_FOR[provider.kind] ?? [];
  for (const role of ["agent", "reviewer"] as const) {
    const agent = provider[role];
    if (!agent || agent.command) continue;
    if (agent.kind ? allowed.includes(agent.kind) : provider.kind !== "budget") continue;
    const message = `expected ${allowed.join(", ")} or a \`command\` for a ${provider.kind} provider`;
    context.addIssue({ code: "custom", path: [role], message });
  }
}

function lowerCaseKind(value: unknown): unknown {
  const provider = typeof value === "string" ? { kind: value } : value;
  if (typeof provider !== "object" || provider === null || !("kind" in provider)) return provider;
  return typeof provider.kind === "string" ? { ...provider, kind: provider.kind.trim().toLowerCase() } : provider;
}

export const providerSchema = z.preprocess(lowerCaseKind, byKind.superRefine(checkAgents));
