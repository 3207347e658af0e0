import { type Comment, type Issue, type Label, permissionOf, type Repo, type State, type User } from "./state.ts";

export const iso = (time: number | null) => (time === null ? null : new Date(time).toISOString().replace(/\.\d+/, ""));
export const ids = (id: number) => ({ id, node_id: `N_${id}` });

export const links = (base: string, names: string) =>
  Object.fromEntries(names.split(" ").map((name) => [`${name}_url`, `${base}/${name}`]));

export function userView({ url }: State, user: User) {
  const self = `${url}/users/${encodeURIComponent(user.login)}`;
  return {
    ...ids(user.id),
    ...links(self, "avatar html followers following gists starred subscriptions organizations repos events"),
    ...links(self, "received_events"),
    login: user.login,
    url: self,
    gravatar_id: "",
    type: user.type,
    site_admin: false,
  };
}

export function repoView(state: State, repo: Repo, viewer: User) {
  const self = `${state.url}/repos/${repo.name}`;
  const permission = viewer.type === "Bot" ? "none" : permissionOf(repo, viewer);
  const open = repo.issues.filter((issue) => issue.closedAt === null).length;
  return {
    ...ids(repo.id),
    ...links(self, "archive assignees blobs branches collaborators comments commits compare contents contributors"),
    ...links(self, "deployments downloads events forks git_commits git_refs git_tags git issue_comment issue_events"),
    ...links(self, "issues keys labels languages merges milestones notifications pulls releases ssh stargazers"),
    ...links(self, "statuses subscribers subscription tags teams trees hooks svn"),
    name: repo.name.split("/")[1],
    full_name: repo.name,
    owner: userView(state, repo.owner),
    url: self,
    html_url: `${state.url}/${repo.name}`,
    clone_url: `${state.url}/${repo.name}.git`,
    private: repo.private,
    fork: repo.fork,
    archived: repo.archived,
    disabled: false,
    size: repo.sizeKb,
    language: repo.language,
    default_branch: repo.defaultBranch,
    has_issues: repo.hasIssues,
    open_issues: open,
    open_issues_count: open,
    pushed_at: iso(repo.pushedAt),
    created_at: iso(0),
    updated_at: iso(repo.pushedAt),
    permissions: { admin: permission === "admin", push: /admin|write/.test(permission), pull: permission !== "none" },
    allow_squash_merge: repo.mergeMethods.includes("squash"),
    allow_merge_commit: repo.mergeMethods.includes("merge"),
    allow_rebase_merge: repo.mergeMethods.includes("rebase"),
    ...{ description: null, homepage: null, license: null, mirror_url: null },
    ...{ has_projects: false, has_wiki: false, has_pages: false, has_downloads: false, has_discussions: false },
    ...{ forks: 0, forks_count: 0, stargazers_count: 0, watchers: 0, watchers_count: 0 },
    ...{ network_count: 0, subscribers_count: 0 },
  };
}

export function labelView({ url }: State, label: Label) {
  return {
    ...label,
    ...ids(label.id),
    url: `${url}/labels/${label.id}`,
    default: false,
    archived_at: null,
    archived_by: null,
  };
}

const pageOf = (state: State, repo: Repo, issue: Issue) =>
  `${state.url}/${repo.name}/${issue.pull ? "pull" : "issues"}/${issue.number}`;

function itemView(state: State, repo: Repo, issue: Issue) {
  const self = `${state.url}/repos/${repo.name}/issues/${issue.number}`;
  return {
    ...ids(issue.id),
    ...links(self, "labels comments events"),
    url: self,
    html_url: pageOf(state, repo, issue),
    number: issue.number,
    title: issue.title,
    body: issue.body,
    state: issue.closedAt === null ? "open" : "closed",
    user: userView(state, issue.user),
    labels: issue.labels.map((label) => labelView(state, label)),
    comments: issue.comments.filter((comment) => comment.kind === "comment").length,
    created_at: iso(issue.createdAt),
    updated_at: iso(issue.updatedAt),
    closed_at: iso(issue.closedAt),
    ...{ assignee: null, milestone: null, locked: false, author_association: "NONE" },
  };
}

export function issueView(state: State, repo: Repo, issue: Issue) {
  const item = itemView(state, repo, issue);
  const pull = issue.pull && {
    draft: issue.pull.draft,
    pull_request: { ...links(item.url, "diff html patch"), url: item.url, merged_at: iso(issue.pull.mergedAt) },
  };
  return { ...item, repository_url: `${state.url}/repos/${repo.name}`, ...pull };
}

/** As lists show it: without `mergeable`. */
export function pullView(state: State, repo: Repo, issue: Issue, baseSha: string) {
  const { branch, base, sha, draft, mergedAt } = issue.pull as NonNullable<Issue["pull"]>;
  const item = itemView(state, repo, issue);
  const end = (ref: string, commit: string) => ({
    ref,
    sha: commit,
    label: `${repo.owner.login}:${ref}`,
    user: userView(state, repo.owner),
    repo: repoView(state, repo, issue.user),
  });
  const related = "comments commits statuses html issue review_comments review_comment self".split(" ");
  return {
    ...item,
    ...links(item.url, "diff patch issue commits review_comments review_comment statuses"),
    head: end(branch, sha),
    base: end(base, baseSha),
    draft,
    merged_at: iso(mergedAt),
    merge_commit_sha: null,
    auto_merge: null,
    _links: Object.fromEntries(related.map((name) => [name, { href: item.url }])),
  };
}

export function commentView(state: State, repo: Repo, issue: Issue, comment: Comment) {
  const url = `${pageOf(state, repo, issue)}#comment-${comment.id}`;
  const shared = { ...ids(comment.id), body: comment.body, user: userView(state, comment.user), html_url: url };
  const times = { url, created_at: iso(comment.createdAt), updated_at: iso(comment.updatedAt) };
  if (comment.kind === "comment") return { ...shared, ...times, issue_url: url, author_association: "NONE" };
  const link = { href: url };
  const onPull = { ...shared, pull_request_url: url, commit_id: issue.pull?.sha, author_association: "NONE" };
  if (comment.kind === "review")
    return {
      ...onPull,
      state: comment.verdict,
      submitted_at: times.created_at,
      _links: { html: link, pull_request: link },
    };
  return {
    ...onPull,
    ...times,
    ...{ path: comment.path, line: comment.line, diff_hunk: "", original_commit_id: issue.pull?.sha },
    pull_request_review_id: null,
    _links: { self: link, html: link, pull_request: link },
  };
}
