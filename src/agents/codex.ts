import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Adapter, Run, Setup } from "./adapter.ts";
import { followLog } from "./agent-files.ts";
import { codexReader, sessionReader } from "./codex-events.ts";
import { codexLogin, type Lease } from "./codex-login.ts";
import { hostOf, otherEndpoint } from "./credentials.ts";
import { findCli } from "./program.ts";
import { promptWithSchema } from "./prompt.ts";

type Settings = Record<string, string | number | boolean>;

const SETTINGS: Settings = {
  approval_policy: "never",
  web_search: "disabled",
  cli_auth_credentials_store: "file",
  "analytics.enabled": false,
  // A login shell would replace the PATH that leads to the repo's toolchain.
  allow_login_shell: false,
  "shell_environment_policy.ignore_default_excludes": false,
  // The repo's instructions are in the prompt. Codex would follow a symlink to them.
  project_doc_max_bytes: 0,
  "skills.include_instructions": false,
  "agents.enabled": false,
};

const FEATURES_OFF = ["hooks", "plugins", "apps", "multi_agent", "fast_mode", "image_generation", "shell_snapshot"]
  .concat("unbounded_connection_retries", "enable_request_compression")
  .map((name) => `--config=features.${name}=false`);

export function codex(setup: Setup): Adapter {
  const program = findCli(setup, "codex", "@openai/codex");
  const endpoint = otherEndpoint(setup);
  const login = endpoint ? undefined : codexLogin(setup);
  const url = setup.provider.model_url;

  return {
    async launch(run) {
      const { home, keep, release } = (await login?.lease(run)) ?? withoutLogin(run);
      const settings = { ...SETTINGS, ...route(url, !login), ...effort(run) };
      const sessionLines = followLog(() => sessionFile(home));
      const readSession = sessionReader();
      return {
        argv: [
          ...[program, "exec", "--json", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"],
          // Its own sandbox cannot nest inside ours, and then every edit fails.
          "--sandbox=danger-full-access",
          ...(run.model ? [`--model=${run.model}`] : []),
          ...Object.entries(settings).map(([key, value]) => `--config=${key}=${JSON.stringify(value)}`),
          ...FEATURES_OFF,
          "-",
        ],
        env: { CODEX_HOME: home, ...(endpoint && { NIGHTSHIFT_MODEL_KEY: endpoint.key }) },
        // Its schema flag needs every field to be required, and checks nothing itself.
        stdin: promptWithSchema(run),
        hosts: (url ? [url] : ["https://chatgpt.com", "https://auth.openai.com"]).map(hostOf),
        writable: [home],
        read: codexReader(),
        poll() {
          keep();
          return sessionLines().flatMap(readSession);
        },
        release,
      };
    },
  };
}

function withoutLogin(run: Run): Lease {
  const home = join(run.scratch, "codex");
  mkdirSync(home, { recursive: true });
  return { home, keep() {}, release() {} };
}

function route(url: string | undefined, ownServer: boolean): Settings {
  if (!url) return {};
  if (!ownServer) return { openai_base_url: `${url}/v1`, chatgpt_base_url: url };
  return {
    model_provider: "nightshift",
    "model_providers.nightshift.name": "nightshift",
    "model_providers.nightshift.base_url": `${url}/v1`,
    "model_providers.nightshift.env_key": "NIGHTSHIFT_MODEL_KEY",
  };
}

function effort(run: Run): Settings {
  return run.effort ? { model_reasoning_effort: run.effort === "max" ? "xhigh" : run.effort } : {};
}

function sessionFile(home: string): string | undefined {
  const sessions = join(home, "sessions");
  const names = existsSync(sessions) ? readdirSync(sessions, { recursive: true, encoding: "utf8" }) : [];
  const name = names.find((path) => path.endsWith(".jsonl"));
  return name && join(sessions, name);
}
