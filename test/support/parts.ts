import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";

/** Outside the checkout, because Gitea refuses root and `nobody` must be able to reach it. */
export const TOOLS_DIR = join(tmpdir(), `nightshift-test-tools-${process.getuid?.()}`);
export const AGENT_CLI_DIR = fileURLToPath(new URL("../agent-clis/node_modules/.bin", import.meta.url));

const inFolder = (dir: string, name: string) => (existsSync(join(dir, name)) ? join(dir, name) : undefined);
const tool = (name: string) => which.sync(name, { nothrow: true }) ?? inFolder(join(TOOLS_DIR, name, "bin"), name);

/** Where each real part is. A suite that needs a missing one skips with `describe.skipIf(!parts.NAME)`. */
export const parts = findParts();

export function findParts() {
  return {
    chromium: tool("chromium"),
    go: tool("go"),
    cargo: tool("cargo"),
    actionlint: tool("actionlint"),
    validators: inFolder(join(AGENT_CLI_DIR, "../kubernetes-models"), "package.json"),
    bwrap: tool("bwrap"),
    gitea: tool("gitea"),
    openapi: inFolder(join(AGENT_CLI_DIR, "../@octokit/openapi/generated"), "api.github.com.json"),
    claude: inFolder(AGENT_CLI_DIR, "claude"),
    codex: inFolder(AGENT_CLI_DIR, "codex"),
    opencode: inFolder(AGENT_CLI_DIR, "opencode"),
    copilot: inFolder(AGENT_CLI_DIR, "copilot"),
  };
}
