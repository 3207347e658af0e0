import { spawn } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { git, makeRepo } from "../git.ts";
import { mayWrite, permissionOf, type Repo, type State, type User } from "./state.ts";

export type Files = Record<string, string | Buffer>;

const WORKFLOW_GUARD = `#!/bin/sh
[ -n "$MAY_PUSH_WORKFLOWS" ] && exit 0
while read old new ref; do
  if git log --format= --name-only "$new" --not --all 2>/dev/null | grep -q '^\\.github/workflows/'; then
    echo 'refusing to allow a Personal Access Token to create or update workflow without \`workflow\` scope' >&2
    exit 1
  fi
done
`;

/** With null the repo has no commits. A string is the path of a repo to copy. */
export function createBare(repo: Repo, content: Files | string | null) {
  mkdirSync(repo.dir, { recursive: true });
  git(repo.dir, "init", "-q", "--bare", "--template=", "-b", repo.defaultBranch);
  if (content !== null) {
    const source = typeof content === "string" ? content : makeRepo(`${repo.dir}.seed`, content);
    git(repo.dir, "fetch", "-q", "--update-shallow", source, `HEAD:refs/heads/${repo.defaultBranch}`);
    rmSync(`${repo.dir}.seed`, { recursive: true, force: true });
  }
  mkdirSync(`${repo.dir}/hooks`);
  writeFileSync(`${repo.dir}/hooks/pre-receive`, WORKFLOW_GUARD, { mode: 0o755 });
}

export function bare(repo: Repo) {
  if (!existsSync(repo.dir)) createBare(repo, { "README.md": `# ${repo.name}\n` });
  return repo.dir;
}

/** Undefined when git fails. */
export function tryGit(repo: Repo, ...args: string[]) {
  try {
    return git(bare(repo), ...args);
  } catch {
    return undefined;
  }
}

export const headOf = (repo: Repo, branch: string) => tryGit(repo, "rev-parse", "--verify", `refs/heads/${branch}`);

/** Open pull requests follow their branch, and close when it is deleted. */
export function followBranches(state: State, repo: Repo) {
  for (const issue of repo.issues) {
    if (!issue.pull || issue.closedAt !== null) continue;
    const sha = headOf(repo, issue.pull.branch);
    if (sha === issue.pull.sha) continue;
    issue.updatedAt = state.now();
    if (!sha) issue.closedAt = state.now();
    else {
      issue.pull.sha = sha;
      git(repo.dir, "update-ref", `refs/pull/${issue.number}/head`, sha);
    }
  }
}

export const GIT_PATH = /^\/([^/]+\/[^/]+)\.git(\/.*)$/;

export async function serveGit(state: State, user: User | undefined, request: IncomingMessage, reply: ServerResponse) {
  const url = new URL(request.url ?? "", state.url);
  const [, name = "", rest] = GIT_PATH.exec(url.pathname) ?? [];
  const repo = state.repos.get(name.toLowerCase());
  const pushing = url.href.endsWith("git-receive-pack");
  const visible = repo && permissionOf(repo, user) !== "none";
  if (!user && (request.headers.authorization || pushing || !visible))
    return reply.writeHead(401, { "www-authenticate": 'Basic realm="GitHub"' }).end();
  if (!visible) return reply.writeHead(404).end("Repository not found.");
  if (pushing && (!mayWrite(repo, user) || repo.archived)) return reply.writeHead(403).end("Permission denied.");
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROJECT_ROOT: bare(repo),
    GIT_PROTOCOL: String(request.headers["git-protocol"] ?? ""),
    PATH_INFO: rest,
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: request.method,
    REMOTE_USER: user?.login,
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    MAY_PUSH_WORKFLOWS: (user?.scopes?.includes("workflow") ?? true) ? "1" : "",
  };
  const input = await buffer(request);
  const backend = spawn("git", ["-c", "receive.autogc=false", "http-backend"], {
    env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  backend.stdin.on("error", () => {}).end(input);
  const output = await buffer(backend.stdout);
  if (pushing && request.method === "POST") {
    repo.pushedAt = state.now();
    followBranches(state, repo);
  }
  const split = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, split).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return reply.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(split + 4));
}
