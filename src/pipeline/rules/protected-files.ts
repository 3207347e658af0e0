import type { FileChange } from "../../model/change.ts";
import { type Fault, judgeEach, pathsOf } from "./rule.ts";

// All are matched in any case, because macOS would open `claude.md` for `CLAUDE.md`.
const WORKFLOWS = [
  /^\.(github|gitea|forgejo)(\/(workflows|actions|scripts)(\/|$)|$)/i,
  /^\.(circleci|buildkite|woodpecker|drone|teamcity|semaphore|tekton|azure-pipelines|azuredevops|builds|ci)(\/|$)/i,
  /^\.gitlab\/.*\.ya?ml$|\.gitlab-ci\.ya?ml$/i,
  /(^|\/)\.?(travis|drone|woodpecker|cirrus|appveyor|(azure|bitbucket)-pipelines[\w.-]*|cloudbuild|buildspec|codemagic|bitrise|mergify|readthedocs)\.(ya?ml|star|jsonnet)$/i,
  /(^|\/)(Jenkinsfile[\w.-]*|CODEOWNERS|netlify\.toml|vercel\.json)$/i,
  /^(\.github\/)?(action\.ya?ml|dependabot\.ya?ml|settings\.yml|\.?renovate(rc)?(\.json5?)?)$/i,
];

const AGENT_CONFIG = [
  /(^|\/)(CLAUDE(\.local)?|AGENTS?(\.override)?|GEMINI|QWEN|copilot-instructions)\.md$/i,
  /(^|\/)\.(claude|claude-plugin|codex|opencode|cursor|gemini|agents|windsurf|continue|roo|kiro|junie|amazonq|copilot|clinerules|devcontainer)(\/|$)/i,
  /(^|\/)(\.?mcp\.json|\.claude\.json|opencode\.jsonc?|\.(cursor|windsurf)rules|\.cursorignore|\.aider[\w.-]*|\.nightshift[^/]*(\/.*)?)$/i,
  /^\.github\/(instructions|prompts|agents|chatmodes|skills|hooks|copilot)(\/|$)/i,
  // These run on a person's machine when the folder is opened or git is used.
  /(^|\/)\.(git|husky|githooks|git-hooks|lefthook)(\/|$)/i,
  /(^|\/)(\.gitattributes|\.gitconfig|\.lfsconfig|\.envrc|\.huskyrc[\w.]*|\.?lefthook[\w-]*\.\w+|\.pre-commit-config\.ya?ml|\.vscode\/(tasks|settings)\.json)$/i,
];

export function workflowEdits(changes: readonly FileChange[]): Fault[] {
  return edits(changes, WORKFLOWS, "controls the repo's CI or automation. Leave it as it was.");
}

export function agentConfigEdits(changes: readonly FileChange[]): Fault[] {
  return edits(changes, AGENT_CONFIG, "configures agents, git or hooks. Leave it as it was.");
}

function edits(changes: readonly FileChange[], patterns: RegExp[], complaint: string): Fault[] {
  const isProtected = (path: string): boolean => patterns.some((pattern) => pattern.test(path));
  return judgeEach(changes, (change) => (pathsOf(change).some(isProtected) ? complaint : undefined));
}
