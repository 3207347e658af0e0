import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { commitFiles, git } from "../git.ts";
import { writeFiles } from "../temp.ts";
import type { Files } from "./git.ts";
import { TEST_SIDE } from "./server.ts";

export interface Site {
  kind: "github" | "gitea";
  url: string;
  apiUrl: string;
}

export type Person = ReturnType<typeof createPerson>;

/** Someone who uses a test forge through its API and git, apart from the code under test. */
export function createPerson({ kind, url, apiUrl }: Site, login: string, token: string) {
  const onGitea = kind === "gitea";

  async function api(method: string, path: string, body?: object) {
    const headers = { authorization: `token ${token}`, "content-type": "application/json", [TEST_SIDE]: "1" };
    const reply = await fetch(apiUrl + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${login}: ${method} ${path} gave ${reply.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  async function list(path: string) {
    const entries = [];
    for (let page = 1; ; page++) {
      const more = await api("GET", `${path}${path.includes("?") ? "&" : "?"}per_page=50&limit=50&page=${page}`);
      // Gitea sends all of an issue's comments on every page.
      if (more.length > 0 && more[0].id === entries[0]?.id) return entries;
      entries.push(...more);
      if (more.length < 50) return entries;
    }
  }

  // Not the synchronous helper: the stand-in answers from this same process.
  async function remoteGit(cwd: string, ...args: string[]) {
    const headers = [`Authorization: Basic ${btoa(`${login}:${token}`)}`, `${TEST_SIDE}: 1`];
    const argv = [...headers.flatMap((header) => ["-c", `http.extraHeader=${header}`]), ...args];
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };
    return (await promisify(execFile)("git", argv, { cwd, env })).stdout;
  }

  /** Starts on `branch`, which is made from the default branch if it is new. */
  async function inClone<T>(repo: string, branch: string, work: (dir: string) => T | Promise<T>) {
    const dir = mkdtempSync(join(tmpdir(), "nightshift-person-"));
    try {
      await remoteGit(dir, "clone", "-q", `${url}/${repo}.git`, ".");
      const start = git(dir, "branch", "-r", "--list", `origin/${branch}`) ? [`origin/${branch}`] : [];
      git(dir, "checkout", "-q", "-B", branch, ...start);
      return await work(dir);
    } finally {
      rmSync(dir, { recursive: true, force: true });
    }
  }

  async function labelId(repo: string, name: string) {
    const known = (await list(`/repos/${repo}/labels`)).find((label) => label.name === name);
    return (known ?? (await api("POST", `/repos/${repo}/labels`, { name, color: "ededed" }))).id;
  }

  const edit = (repo: string, number: number, change: { title?: string; body?: string; state?: string }) =>
    api("PATCH", `/repos/${repo}/issues/${number}`, change);

  return {
    login,
    token,
    api,
    inClone,
    edit,
    close: (repo: string, number: number) => edit(repo, number, { state: "closed" }),
    openIssue: async (repo: string, title: string, body = ""): Promise<number> =>
      (await api("POST", `/repos/${repo}/issues`, { title, body })).number,
    async openPullRequest(repo: string, branch: string, title: string, body = ""): Promise<number> {
      const base = (await api("GET", `/repos/${repo}`)).default_branch;
      return (await api("POST", `/repos/${repo}/pulls`, { head: branch, base, title, body })).number;
    },
    comment: async (repo: string, number: number, body: string): Promise<number> =>
      (await api("POST", `/repos/${repo}/issues/${number}/comments`, { body })).id,
    editComment: (repo: string, id: number, body: string) =>
      api("PATCH", `/repos/${repo}/issues/comments/${id}`, { body }),
    review(
      repo: string,
      number: number,
      review: {
        body?: string;
        event?: "COMMENT" | "APPROVE" | "REQUEST_CHANGES";
        lines?: { path: string; line: number; body: string }[];
      },
    ) {
      const { body = "", event = "COMMENT", lines = [] } = review;
      const comments = onGitea ? lines.map(({ line, ...rest }) => ({ ...rest, new_position: line })) : lines;
      const verdict = onGitea && event === "APPROVE" ? "APPROVED" : event;
      return api("POST", `/repos/${repo}/pulls/${number}/reviews`, { body, event: verdict, comments });
    },
    async label(repo: string, number: number, name: string) {
      await api("POST", `/repos/${repo}/issues/${number}/labels`, {
        labels: [onGitea ? await labelId(repo, name) : name],
      });
    },
    async unlabel(repo: string, number: number, name: string) {
      const label = onGitea ? await labelId(repo, name) : encodeURIComponent(name);
      await api("DELETE", `/repos/${repo}/issues/${number}/labels/${label}`);
    },
    async merge(repo: string, number: number) {
      const path = `/repos/${repo}/pulls/${number}/merge`;
      for (let tries = 1; ; tries++) {
        try {
          return await (onGitea ? api("POST", path, { Do: "merge" }) : api("PUT", path, {}));
        } catch (error) {
          // Gitea says so while it checks for conflicts.
          if (tries === 100 || !/try again later/i.test(String(error))) throw error;
          await new Promise((resolve) => setTimeout(resolve, 200));
        }
      }
    },
    /** Commits the files on top of `branch`, deleting those that are null, and gives the new commit. */
    push: (repo: string, branch: string, files: Record<string, Files[string] | null>, message?: string) =>
      inClone(repo, branch, async (dir) => {
        for (const [path, content] of Object.entries(files))
          if (content === null) rmSync(join(dir, path));
          else writeFiles(dir, { [path]: content });
        const sha = commitFiles(dir, {}, message);
        await remoteGit(dir, "push", "-q", "origin", branch);
        return sha;
      }),
    readFile: (repo: string, branch: string, path: string) =>
      inClone(repo, branch, (dir) => git(dir, "show", `HEAD:${path}`)),
    /** Each branch's commit. */
    async branches(repo: string): Promise<Record<string, string>> {
      const refs = await remoteGit(tmpdir(), "ls-remote", "--heads", `${url}/${repo}.git`);
      return Object.fromEntries([...refs.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, sha, name]) => [name, sha]));
    },
    /** Every issue and pull request, oldest first. */
    async items(repo: string) {
      const pulls = await list(`/repos/${repo}/pulls?state=all`);
      const items = (await list(`/repos/${repo}/issues?state=all`)).map((raw) => {
        const pull = pulls.find((each) => each.number === raw.number);
        return {
          kind: pull ? "pr" : "issue",
          number: raw.number as number,
          url: raw.html_url as string,
          title: raw.title as string,
          body: (raw.body ?? "") as string,
          state: (pull?.merged_at ? "merged" : raw.state) as string,
          author: raw.user.login as string,
          labels: raw.labels.map((label: { name: string }) => label.name) as string[],
          branch: pull?.head.ref as string | undefined,
          draft: pull?.draft as boolean | undefined,
        };
      });
      return items.sort((a, b) => a.number - b.number);
    },
    comments: async (repo: string, number: number) =>
      (await list(`/repos/${repo}/issues/${number}/comments`)).map((raw) => ({
        id: raw.id as number,
        author: raw.user.login as string,
        body: raw.body as string,
      })),
  };
}
