import { git } from "../git.ts";
import { followBranches, headOf, tryGit } from "./git.ts";
import { addComment, editItem, inState, listComments, openItem } from "./issue-routes.ts";
import { type Call, found, type Issue, invalid, Refusal, type Routes, requireWrite } from "./state.ts";
import { ids, iso, links, pullView, repoView } from "./views.ts";

const REPO = "/repos/{owner}/{repo}";
const PULL = `${REPO}/pulls/{pull_number}`;

/** Undefined on a conflict. */
function mergedTree({ repo }: Call, issue: Issue) {
  const { base, sha } = found(issue.pull);
  return tryGit(repo, "merge-tree", "--write-tree", `refs/heads/${base}`, sha);
}

function detail(call: Call, issue: Issue, known = false) {
  const { state, repo } = call;
  const pull = found(issue.pull);
  const mergeable = known && issue.closedAt === null ? mergedTree(call, issue) !== undefined : null;
  return {
    ...pullView(state, repo, issue, headOf(repo, pull.base) ?? ""),
    mergeable,
    mergeable_state: mergeable === null ? "unknown" : mergeable ? "clean" : "dirty",
    ...{ merged: pull.mergedAt !== null, merged_by: null, maintainer_can_modify: false },
    ...{ review_comments: 0, commits: 0, additions: 0, deletions: 0, changed_files: 0 },
  };
}

function merge(call: Call) {
  const { state, repo, issue, body } = call;
  const pull = found(issue.pull);
  const method = body.merge_method ?? "merge";
  requireWrite(call);
  if (body.sha && body.sha !== pull.sha)
    throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
  if (!repo.mergeMethods.includes(method))
    throw new Refusal(405, `${method} merges are not allowed on this repository.`);
  const tree = issue.closedAt === null && !pull.draft && mergedTree(call, issue);
  if (!tree) throw new Refusal(405, "Pull Request is not mergeable");
  const base = `refs/heads/${pull.base}`;
  const messages = git(repo.dir, "log", "--format=%B", `${base}..${pull.sha}`);
  const parents = ["-p", base, ...(method === "merge" ? ["-p", pull.sha] : [])];
  const sha = git(repo.dir, "commit-tree", tree, ...parents, "-m", `${issue.title} (#${issue.number})`);
  git(repo.dir, "update-ref", base, sha);
  pull.mergedAt = issue.closedAt = issue.updatedAt = repo.pushedAt = state.now();
  for (const [, number] of `${issue.body}\n${messages}`.matchAll(
    /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi,
  )) {
    const closed = repo.issues[Number(number) - 1];
    if (closed?.closedAt === null) closed.closedAt = closed.updatedAt = state.now();
  }
  return { body: { sha, merged: true, message: "Pull Request successfully merged" } };
}

/** The latest result of each check on the commit. */
function checksOf({ repo, params, query }: Call, run: boolean) {
  const checks = repo.checks.filter(
    (check) => check.sha === (params.ref ?? query.get("head_sha")) && check.run === run,
  );
  return [...new Map(checks.map((check) => [check.name, check])).values()];
}

export const pullRoutes: Routes = {
  [`GET ${REPO}/pulls`]: (call) => {
    const { state, repo, query } = call;
    const head = query.get("head")?.split(":")[1];
    const pulls = repo.issues.filter(
      (issue) => issue.pull && inState(call, issue) && (!head || issue.pull.branch === head),
    );
    const base = (pulls.length > 0 && headOf(repo, repo.defaultBranch)) || "";
    return { body: pulls.reverse().map((issue) => pullView(state, repo, issue, base)) };
  },
  [`POST ${REPO}/pulls`]: (call) => {
    const { repo, body } = call;
    const branch = body.head.split(":").at(-1);
    const sha = headOf(repo, branch);
    if (!sha || !headOf(repo, body.base)) throw invalid("head or base is invalid");
    if (repo.issues.some((issue) => issue.pull?.branch === branch && issue.closedAt === null))
      throw invalid(`A pull request already exists for ${repo.owner.login}:${branch}.`);
    if (!tryGit(repo, "rev-list", `refs/heads/${body.base}..${sha}`))
      throw invalid(`No commits between ${body.base} and ${branch}`);
    if (body.draft && !repo.allowsDrafts) throw invalid("Draft pull requests are not supported in this repository.");
    const issue = openItem(call, { branch, base: body.base, sha, draft: body.draft === true, mergedAt: null });
    git(repo.dir, "update-ref", `refs/pull/${issue.number}/head`, sha);
    return { status: 201, body: detail(call, issue) };
  },
  [`GET ${PULL}`]: (call) => ({ body: detail(call, call.issue, call.state.mergeableUnknownFor-- <= 0) }),
  [`PATCH ${PULL}`]: (call) => {
    editItem(call);
    return { body: detail(call, call.issue) };
  },
  [`PUT ${PULL}/merge`]: merge,
  [`GET ${PULL}/files`]: ({ state, repo, issue }) => {
    const { base, sha } = found(issue.pull);
    const diff = git(repo.dir, "diff", "--name-status", "-z", "-M", `refs/heads/${base}...${sha}`);
    const names = { A: "added", D: "removed", R: "renamed" } as Record<string, string>;
    const files = [...diff.matchAll(/(?:(R)\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0/g)].map(
      ([, moved, from, letter, filename]) => ({
        ...{ sha, filename, previous_filename: from, status: names[moved ?? letter] ?? "modified" },
        ...{ additions: 0, deletions: 0, changes: 0, blob_url: state.url, raw_url: state.url, contents_url: state.url },
      }),
    );
    return { body: files };
  },
  [`GET ${PULL}/comments`]: listComments("line"),
  [`GET ${PULL}/reviews`]: listComments("review"),
  [`POST ${PULL}/reviews`]: (call) => {
    const verdicts = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED" } as Record<string, string>;
    for (const { path, line, body } of call.body.comments ?? []) addComment(call, { kind: "line", path, line, body });
    return { body: addComment(call, { kind: "review", verdict: verdicts[call.body.event] ?? "COMMENTED" }) };
  },
  [`GET ${REPO}/git/ref/{ref}`]: ({ state, repo, params }) => {
    const sha = found(tryGit(repo, "rev-parse", "--verify", `refs/${params.ref}`));
    return {
      body: {
        ref: `refs/${params.ref}`,
        node_id: sha,
        url: state.url,
        object: { type: "commit", sha, url: state.url },
      },
    };
  },
  [`DELETE ${REPO}/git/refs/{ref}`]: (call) => {
    const ref = `refs/${call.params.ref}`;
    requireWrite(call);
    if (!tryGit(call.repo, "rev-parse", "--verify", ref)) throw new Refusal(422, "Reference does not exist");
    git(call.repo.dir, "update-ref", "-d", ref);
    followBranches(call.state, call.repo);
    return { status: 204 };
  },
  [`GET ${REPO}/commits/{ref}/status`]: (call) => {
    const { state, repo, user, params } = call;
    const statuses = checksOf(call, false).map((check) => ({
      ...{ ...ids(check.id), context: check.name, state: check.state, description: check.summary },
      ...{ target_url: null, avatar_url: null, url: state.url, created_at: iso(0), updated_at: iso(0) },
    }));
    const has = (wanted: string) => statuses.some((status) => status.state === wanted);
    const overall = has("failure") ? "failure" : has("pending") || !has("success") ? "pending" : "success";
    const beside = {
      state: overall,
      sha: params.ref,
      repository: repoView(state, repo, user),
      commit_url: state.url,
      url: state.url,
    };
    return { body: statuses, under: "statuses", beside };
  },
  [`GET ${REPO}/commits/{ref}/check-runs`]: (call) => {
    if (call.user.type === "User" && !call.user.scopes)
      throw new Refusal(403, "Resource not accessible by personal access token");
    const { url } = call.state;
    const runs = checksOf(call, true).map((check) => ({
      ...{ ...ids(check.id), ...progress(check.state), name: check.name, head_sha: check.sha, url, html_url: url },
      output: { title: null, summary: check.summary, text: null, annotations_count: 0, annotations_url: url },
      ...{ external_id: null, details_url: null, started_at: null, completed_at: null, check_suite: null, app: null },
      pull_requests: [],
    }));
    return { body: runs, under: "check_runs" };
  },
  [`GET ${REPO}/actions/runs`]: (call) => {
    const { state, repo, user } = call;
    const repository = repoView(state, repo, user);
    const runs = checksOf(call, true).map((check) => ({
      ...{ ...ids(check.id), ...progress(check.state), name: check.name, head_sha: check.sha, url: state.url },
      ...links(state.url, "html jobs logs check_suite cancel rerun artifacts workflow"),
      ...{ head_branch: null, head_commit: null, run_number: 1, workflow_id: 1, event: "push", pull_requests: [] },
      ...{ path: "ci.yml", display_title: check.name, created_at: iso(0), updated_at: iso(0) },
      ...{ repository, head_repository: repository },
    }));
    return { body: runs, under: "workflow_runs" };
  },
};

const progress = (state: string) =>
  state === "pending" ? { status: "in_progress", conclusion: null } : { status: "completed", conclusion: state };
