import { requirePerson } from "./repo-routes.ts";
import {
  type Call,
  type Comment,
  found,
  type Issue,
  invalid,
  mayWrite,
  permissionOf,
  Refusal,
  type Repo,
  type Routes,
  requireWrite,
} from "./state.ts";
import { commentView, ids, iso, issueView, labelView, repoView, userView } from "./views.ts";

const ISSUES = "/repos/{owner}/{repo}/issues";
const ISSUE = `${ISSUES}/{issue_number}`;

function checkText({ repo, body }: Call) {
  if (repo.archived) throw new Refusal(403, "Repository was archived so is read-only.");
  if ([...(body.title ?? "")].length > 256) throw invalid("title is too long (maximum is 256 characters)");
  if ([...(body.body ?? "")].length > 65_536) throw invalid("body is too long (maximum is 65536 characters)");
}

export function openItem(call: Call, pull?: Issue["pull"]) {
  const { state, repo, user, body } = call;
  checkText(call);
  if (!body.title) throw invalid("title is missing");
  const times = { createdAt: state.now(), updatedAt: state.now(), closedAt: null };
  const text = { title: body.title, body: body.body ?? null, labels: [], comments: [], events: [], edits: [] };
  const issue: Issue = { id: state.nextId(), number: repo.issues.length + 1, user, ...text, ...times, pull };
  repo.issues.push(issue);
  return issue;
}

function record({ state, user }: Call, issue: Issue, event: string, label?: Issue["labels"][number]) {
  issue.events.push({ id: state.nextId(), event, actor: user, at: state.now(), label });
  issue.updatedAt = state.now();
}

export function editItem(call: Call) {
  const { state, issue, user, body } = call;
  if (issue.user !== user) requireWrite(call);
  checkText(call);
  if (body.title !== undefined && body.title !== issue.title) record(call, issue, "renamed");
  if (body.body !== undefined && body.body !== issue.body) {
    // GitHub's history starts with the original text, once there is a second version.
    if (issue.edits.length === 0) issue.edits.push({ editor: issue.user, at: issue.createdAt });
    issue.edits.push({ editor: user, at: state.now() });
  }
  Object.assign(issue, { title: body.title ?? issue.title, body: body.body ?? issue.body, updatedAt: state.now() });
  if (body.state === "closed" && issue.closedAt === null) record(call, issue, "closed");
  if (body.state) issue.closedAt = body.state === "closed" ? (issue.closedAt ?? state.now()) : null;
}

export function addComment(call: Call, fields: Pick<Comment, "kind"> & Partial<Comment>) {
  const { state, repo, issue, user, body } = call;
  checkText(call);
  const comment = {
    id: state.nextId(),
    user,
    body: body.body ?? "",
    createdAt: state.now(),
    updatedAt: state.now(),
    ...fields,
  };
  issue.comments.push(comment);
  issue.updatedAt = state.now();
  return commentView(state, repo, issue, comment);
}

export const listComments =
  (kind: Comment["kind"]) =>
  ({ state, repo, issue }: Call) => ({
    body: issue.comments.filter((each) => each.kind === kind).map((each) => commentView(state, repo, issue, each)),
  });

const labelNamed = (repo: Repo, name = "") =>
  repo.labels.find((label) => label.name.toLowerCase() === name.toLowerCase());

function createLabel({ state, repo }: Call, { name, color = "ededed", description = null }: Call["body"]) {
  const label = { id: state.nextId(), name, color, description };
  repo.labels.push(label);
  return label;
}

function addLabels(call: Call, issue: Issue, names: string[]) {
  for (const name of names) {
    const label = labelNamed(call.repo, name) ?? createLabel(call, { name });
    if (issue.labels.includes(label)) continue;
    issue.labels.push(label);
    record(call, issue, "labeled", label);
  }
}

export function inState({ query }: Call, issue: Issue) {
  return ["all", issue.closedAt === null ? "open" : "closed"].includes(query.get("state") ?? "open");
}

const labelsOf = ({ state, issue }: Call) => ({ body: issue.labels.map((label) => labelView(state, label)) });

export const issueRoutes: Routes = {
  "GET /issues": (call) => {
    const { state, user, query } = call;
    requirePerson(call);
    const repos = [...state.repos.values()].filter((repo) => permissionOf(repo, user) !== "none");
    const wanted = (issue: Issue) => query.get("filter") === "created" && issue.user === user && inState(call, issue);
    const items = repos.flatMap((repo) =>
      repo.issues
        .filter(wanted)
        .map((issue) => ({ ...issueView(state, repo, issue), repository: repoView(state, repo, user) })),
    );
    return { body: items.sort((a, b) => b.id - a.id) };
  },
  [`GET ${ISSUES}`]: (call) => {
    const { state, repo, query } = call;
    const creator = query.get("creator")?.toLowerCase();
    const labels =
      query
        .get("labels")
        ?.split(",")
        .map((name) => labelNamed(repo, name)) ?? [];
    const issues = repo.issues
      .filter((issue) => inState(call, issue) && (!creator || issue.user.login.toLowerCase() === creator))
      .filter((issue) => labels.every((label) => label && issue.labels.includes(label)));
    return { body: issues.reverse().map((issue) => issueView(state, repo, issue)) };
  },
  [`POST ${ISSUES}`]: (call) => {
    if (!call.repo.hasIssues) throw new Refusal(410, "Issues has been disabled in this repository.");
    const issue = openItem(call);
    if (mayWrite(call.repo, call.user)) addLabels(call, issue, call.body.labels ?? []);
    return { status: 201, body: issueView(call.state, call.repo, issue) };
  },
  [`GET ${ISSUE}`]: ({ state, repo, issue }) => ({ body: issueView(state, repo, issue) }),
  [`PATCH ${ISSUE}`]: (call) => {
    editItem(call);
    return { body: issueView(call.state, call.repo, call.issue) };
  },
  [`GET ${ISSUE}/comments`]: listComments("comment"),
  [`POST ${ISSUE}/comments`]: (call) => ({ status: 201, body: addComment(call, { kind: "comment" }) }),
  [`PATCH ${ISSUES}/comments/{comment_id}`]: (call) => {
    const { state, repo, params, user, body } = call;
    const isNamed = (comment: Comment) => comment.id === Number(params.comment_id);
    const issue = found(repo.issues.find((each) => each.comments.some(isNamed)));
    const comment = found(issue.comments.find(isNamed));
    if (comment.user !== user) requireWrite(call);
    Object.assign(comment, { body: body.body, updatedAt: state.now() });
    return { body: commentView(state, repo, issue, comment) };
  },
  [`GET ${ISSUE}/events`]: ({ state, issue }) => ({
    body: issue.events.map(({ id, event, actor, at, label }) => ({
      ...ids(id),
      ...{ event, actor: userView(state, actor), created_at: iso(at), url: `${state.url}/events/${id}` },
      ...{ commit_id: null, commit_url: null, performed_via_github_app: null },
      ...(label ? { label: { name: label.name, color: label.color } } : { rename: { from: "", to: issue.title } }),
    })),
  }),
  [`POST ${ISSUE}/labels`]: (call) => {
    requireWrite(call);
    addLabels(call, call.issue, call.body.labels);
    return labelsOf(call);
  },
  [`DELETE ${ISSUE}/labels/{name}`]: (call) => {
    const { repo, issue, params } = call;
    requireWrite(call);
    const label = found(issue.labels.find((each) => each === labelNamed(repo, params.name)));
    issue.labels = issue.labels.filter((each) => each !== label);
    record(call, issue, "unlabeled", label);
    return labelsOf(call);
  },
  "GET /repos/{owner}/{repo}/labels": ({ state, repo }) => ({
    body: repo.labels.map((label) => labelView(state, label)),
  }),
  "POST /repos/{owner}/{repo}/labels": (call) => {
    requireWrite(call);
    if (labelNamed(call.repo, call.body.name)) throw invalid("name already exists");
    if (call.body.description?.length > 100) throw invalid("description is too long (maximum is 100 characters)");
    return { status: 201, body: labelView(call.state, createLabel(call, call.body)) };
  },
};
