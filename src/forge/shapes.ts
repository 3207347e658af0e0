import type { Item, ListedRepo } from "./forge.ts";

// The parts of each reply that we read. GitHub and Gitea agree on them, except where a field is optional.

export interface RawRepo {
  full_name: string;
  default_branch: string;
  clone_url: string;
  html_url: string;
  private: boolean;
  fork: boolean;
  archived: boolean;
  disabled?: boolean;
  mirror?: boolean;
  size: number;
  pushed_at?: string | null;
  updated_at: string;
  language: string | null;
  permissions?: { push?: boolean; pull?: boolean };
  has_issues: boolean;
  external_tracker?: object | null;
  has_pull_requests?: boolean;
  open_issues_count: number;
  open_pr_counter?: number;
  allow_squash_merge?: boolean;
  allow_merge_commit?: boolean;
  allow_merge_commits?: boolean;
}

export type RawUser = { login: string } | null;

export interface RawAuthored {
  user: RawUser;
  body?: string | null;
  html_url: string;
  created_at: string;
  updated_at: string;
}

/** An issue, a pull request, or a pull request as the issue routes show it. */
export interface RawItem extends RawAuthored {
  number: number;
  title: string;
  state: string;
  labels: { name: string }[] | null;
  closed_at: string | null;
  merged_at?: string | null;
  head?: object;
  pull_request?: { merged_at?: string | null } | null;
  repository?: { full_name: string };
}

export interface RawPull extends RawItem {
  head: { ref: string; label: string; sha: string };
  draft?: boolean;
  mergeable?: boolean | null;
}

/** A comment, a line comment, or a review, which has `state` and `submitted_at` in place of the other times. */
export interface RawComment extends RawAuthored {
  id: number;
  state?: string;
  submitted_at?: string;
  comments_count?: number;
  dismissed?: boolean;
  pull_request_review_id?: number | null;
  path?: string;
  line?: number | null;
}

/** The route parameters that name a repo. */
export function at(repo: { name: string }): { owner: string; repo: string } {
  const [owner = "", name = ""] = repo.name.split("/");
  return { owner, repo: name };
}

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** A deleted account has no login. Both forges call it ghost. */
export function loginOf(user: RawUser): string {
  return user?.login ?? "ghost";
}

export function toRepo(raw: RawRepo): ListedRepo {
  const pushedAt = raw.pushed_at === undefined ? raw.updated_at : raw.pushed_at;
  return {
    name: raw.full_name,
    local: false,
    defaultBranch: raw.default_branch,
    cloneUrl: raw.clone_url,
    webUrl: raw.html_url,
    isPrivate: raw.private,
    fork: raw.fork,
    archived: raw.archived || raw.disabled === true,
    sizeKb: raw.size,
    pushedAt: pushedAt ? Date.parse(pushedAt) : null,
    language: raw.language || null,
    // An App's token is shown no rights at all, not even the one to read, so only a push can tell.
    canPush: !raw.mirror && (raw.permissions?.push === true || !raw.permissions?.pull),
    takesIssues: raw.has_issues && !raw.external_tracker,
    takesPullRequests: raw.has_pull_requests !== false,
    openItems: raw.open_issues_count + (raw.open_pr_counter ?? 0),
  };
}

export function toItem(repo: string, raw: RawItem): Item {
  const merged = raw.merged_at ?? raw.pull_request?.merged_at;
  return {
    repo,
    kind: raw.pull_request || raw.head ? "pr" : "issue",
    number: raw.number,
    url: raw.html_url,
    title: raw.title,
    body: raw.body ?? "",
    state: merged ? "merged" : raw.state === "open" ? "open" : "closed",
    author: loginOf(raw.user),
    labels: (raw.labels ?? []).map((label) => label.name),
    createdAt: Date.parse(raw.created_at),
    updatedAt: Date.parse(raw.updated_at),
    closedAt: raw.closed_at ? Date.parse(raw.closed_at) : null,
  };
}
