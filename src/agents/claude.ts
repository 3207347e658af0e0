import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Adapter, Run, Setup } from "./adapter.ts";
import { CHARGES_CREDITS, claudeReader } from "./claude-events.ts";
import { credential, hostOf, otherEndpoint, setupError } from "./credentials.ts";
import { findCli } from "./program.ts";
import { taskPrompt } from "./prompt.ts";

const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  DISABLE_AUTOUPDATER: "1",
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // The reason for a refusal is printed only after the last try.
  CLAUDE_CODE_MAX_RETRIES: "3",
};

const SETTINGS = { attribution: { commit: "", pr: "" }, includeGitInstructions: false };

export function claude(setup: Setup): Adapter {
  const program = findCli(setup, "claude", "@anthropic-ai/claude-code");
  const endpoint = otherEndpoint(setup);
  const url = endpoint?.url ?? setup.provider.model_url;
  const login: Record<string, string> = endpoint
    ? { ANTHROPIC_AUTH_TOKEN: endpoint.key }
    : { CLAUDE_CODE_OAUTH_TOKEN: subscriptionToken(setup) };

  return {
    launch(run) {
      // The CLI's own default may be a model that charges credits.
      const model = run.model ?? "sonnet";
      const configDir = join(run.scratch, "claude");
      const shellEnv = join(configDir, "shell-env.sh");
      mkdirSync(configDir, { recursive: true });
      writeFileSync(shellEnv, `unset ${Object.keys(login).join(" ")}\n`);
      return {
        argv: [program, `--model=${model}`, ...flags(run)],
        env: {
          ...QUIET,
          ...login,
          ...(url && { ANTHROPIC_BASE_URL: url }),
          ...(endpoint && everyTierAs(model)),
          // `@path` in a prompt attaches that file. The list of a plugin's skills is an attachment too.
          ...(!run.plugins?.length && { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" }),
          CLAUDE_CONFIG_DIR: configDir,
          CLAUDE_ENV_FILE: shellEnv,
        },
        stdin: taskPrompt(run),
        hosts: [hostOf(url ?? "https://api.anthropic.com")],
        readable: [...(run.plugins ?? [])],
        read: claudeReader({ onSubscription: !endpoint }),
      };
    },
  };
}

function subscriptionToken(setup: Setup): string {
  const { model, steps } = setup.provider;
  const costly = [model, ...Object.values(steps).map((step) => step.model)].find((name) =>
    CHARGES_CREDITS.test(name ?? ""),
  );
  if (costly) {
    const cause = `The model ${costly} can charge usage credits without asking`;
    throw setupError("would-bill", cause, "Choose a model that the plan includes, such as sonnet or opus.");
  }
  return credential(setup, "CLAUDE_CODE_OAUTH_TOKEN", "Make a token with `claude setup-token`");
}

function flags(run: Run): string[] {
  const plugins = run.plugins ?? [];
  const commands = ["Bash", ...(plugins.length > 0 ? ["Skill"] : [])];
  const tools = ["Read", "Grep", "Glob", ...commands, ...(run.access === "write" ? ["Edit", "Write"] : [])];
  const folders = [run.mounts?.readable ?? [], run.mounts?.writable ?? [], plugins].flat();
  // It rejects a schema that names a newer draft.
  const { $schema: _draft, ...schema } = run.answerSchema;
  return [
    ...["--print", "--output-format=stream-json", "--verbose", "--include-partial-messages"],
    ...["--restricted", "--strict-mcp-config", "--no-session-persistence", `--settings=${JSON.stringify(SETTINGS)}`],
    ...["--permission-mode=acceptEdits", `--tools=${tools}`, `--allowedTools=${commands}`],
    `--json-schema=${JSON.stringify(schema)}`,
    ...(run.effort ? [`--effort=${run.effort === "minimal" ? "low" : run.effort}`] : []),
    ...folders.map((folder) => `--add-dir=${folder}`),
    ...(plugins.length > 0 ? plugins.map((folder) => `--plugin-dir=${folder}`) : ["--disable-slash-commands"]),
  ];
}

/** Another vendor's server knows none of Anthropic's model names. */
function everyTierAs(model: string): Record<string, string> {
  return Object.fromEntries(["OPUS", "SONNET", "HAIKU"].map((tier) => [`ANTHROPIC_DEFAULT_${tier}_MODEL`, model]));
}
