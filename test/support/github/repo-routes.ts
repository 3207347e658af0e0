import { type Call, found, permissionOf, Refusal, type Repo, type Routes, requireWrite } from "./state.ts";
import { iso, repoView, userView } from "./views.ts";

export function requirePerson({ user }: Call) {
  if (user.type === "Bot") throw new Refusal(403, "Resource not accessible by integration");
}

function listRepos({ state, user, query }: Call, wanted: (repo: Repo) => boolean) {
  const repos = [...state.repos.values()].filter((repo) => permissionOf(repo, user) !== "none" && wanted(repo));
  repos.sort((a, b) => (query.get("sort") === "pushed" ? b.pushedAt - a.pushedAt : a.name.localeCompare(b.name)));
  // Only the page that is sent gets rendered.
  return { body: repos.map((repo) => ({ toJSON: () => repoView(state, repo, user) })) };
}

const account = ({ state }: Call, login = "") => found(state.users.get(login.toLowerCase()));

export const repoRoutes: Routes = {
  "GET /user": (call) => {
    requirePerson(call);
    const blank = { name: null, company: null, blog: null, location: null, email: null, hireable: null, bio: null };
    const counts = { public_repos: 0, public_gists: 0, followers: 0, following: 0 };
    const times = { created_at: iso(0), updated_at: iso(0) };
    return { body: { ...userView(call.state, call.user), ...blank, ...counts, ...times, user_view_type: "public" } };
  },
  "GET /user/repos": (call) => {
    requirePerson(call);
    const affiliations = call.query.get("affiliation") ?? "owner,collaborator,organization_member";
    const visibility = call.query.get("visibility") ?? "all";
    return listRepos(call, (repo) => {
      const shared = repo.owner.type === "Organization" ? "organization_member" : "collaborator";
      const tie = repo.owner === call.user ? "owner" : repo.rights.has(call.user.login) ? shared : "no tie";
      return affiliations.includes(tie) && visibility !== (repo.private ? "public" : "private");
    });
  },
  "GET /orgs/{org}/repos": (call) => {
    const org = account(call, call.params.org);
    found(org.type === "Organization");
    return listRepos(call, (repo) => repo.owner === org);
  },
  "GET /users/{username}/repos": (call) => {
    const owner = account(call, call.params.username);
    return listRepos(call, (repo) => repo.owner === owner && !repo.private);
  },
  "GET /installation/repositories": (call) => {
    if (call.user.type !== "Bot") throw new Refusal(403, "You must authenticate with an installation access token");
    return { ...listRepos(call, (repo) => repo.rights.has(call.user.login)), under: "repositories" };
  },
  "GET /repos/{owner}/{repo}": ({ state, repo, user }) => ({ body: repoView(state, repo, user) }),
  "GET /repos/{owner}/{repo}/collaborators/{username}/permission": (call) => {
    requireWrite(call);
    const user = account(call, call.params.username);
    const permission = permissionOf(call.repo, user);
    return {
      body: { permission, role_name: permission, user: { ...userView(call.state, user), role_name: permission } },
    };
  },
  "GET /repos/{owner}/{repo}/security-advisories": (call) => {
    found(!call.repo.private);
    const visible = permissionOf(call.repo, call.user) === "admin" ? call.repo.advisories : [];
    return { body: visible.map((advisory) => advisoryView(call, advisory)) };
  },
  "POST /repos/{owner}/{repo}/security-advisories": (call) => {
    found(!call.repo.private);
    if (permissionOf(call.repo, call.user) !== "admin") throw new Refusal(403, "Must have admin rights to Repository.");
    const { summary, description, severity = null } = call.body;
    const advisory = { id: call.state.nextId(), user: call.user, summary, description, severity };
    call.repo.advisories.push(advisory);
    return { status: 201, body: advisoryView(call, advisory) };
  },
  "POST /graphql": ({ state, user, body }) => {
    if (body.query.includes("viewer")) return { body: { data: { viewer: { login: user.login } } } };
    const { owner, repo, number } = body.variables;
    const issue = state.repos.get(`${owner}/${repo}`.toLowerCase())?.issues[number - 1];
    const nodes = issue?.edits
      .map(({ editor, at }) => ({ editedAt: iso(at), editor: { login: editor.login } }))
      .reverse();
    const userContentEdits = { totalCount: nodes?.length, nodes: nodes?.slice(0, 100) };
    return {
      body: { data: { repository: { issue: issue ? { createdAt: iso(issue.createdAt), userContentEdits } : null } } },
    };
  },
};

function advisoryView({ state, repo }: Call, { id, user, ...text }: Repo["advisories"][number]) {
  const url = `${state.url}/${repo.name}/security/advisories/GHSA-${id}`;
  const unset =
    "cve_id publisher created_at updated_at published_at closed_at withdrawn_at submission cvss cwes cwe_ids credits credits_detailed collaborating_users collaborating_teams private_fork";
  return {
    ...Object.fromEntries(unset.split(" ").map((name) => [name, null])),
    ...text,
    ...{ ghsa_id: `GHSA-${id}`, url, html_url: url, state: "draft", identifiers: [], vulnerabilities: [] },
    author: userView(state, user),
  };
}
