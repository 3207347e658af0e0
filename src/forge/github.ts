import type { Repo } from "../model/repo.ts";
import { SECOND } from "../model/time.ts";
import type { Api, Params } from "./api.ts";
import { UNREADABLE } from "./ci.ts";
import type { Act, Check, ForgeKind } from "./dialect.ts";
import { refused, unlessRefused } from "./failures.ts";
import type { Advisory, Placed } from "./forge.ts";
import { isWriteOf, type Session, SOME_APP } from "./session.ts";
import { at, loginOf, type RawRepo, type RawUser, sameName } from "./shapes.ts";

export const github: ForgeKind = {
  tokenVariables: ["NIGHTSHIFT_GH_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"],
  tokenCommand: (apiUrl) => ["gh", "auth", "token", "--hostname", siteOf(apiUrl).host],
  headers: { "x-github-api-version": "2022-11-28" },
  paging: { sizeParam: "per_page", size: 100, omitsLinks: false },
  writeGapMs: (apiUrl) => (isCloud(apiUrl) ? SECOND : 0),
  gitOrigin: (apiUrl) => siteOf(apiUrl).origin,
  authorParam: "creator",
  asDraft: () => ({ draft: true }),
  labelKey: "name",
  mergeRequest: (method, sha) => ({ verb: "PUT", params: { merge_method: method, sha } }),
  readMergeable: ({ mergeable = null }) => ({ mergeable, settled: mergeable !== null }),
  branchRoutes: {
    read: "GET /repos/{owner}/{repo}/git/ref/heads/{branch}",
    remove: "DELETE /repos/{owner}/{repo}/git/refs/heads/{branch}",
  },
  listLineComments: ({ list }, pull) =>
    list.all("GET /repos/{owner}/{repo}/pulls/{number}/comments", pull, { poll: true }),
  listCheckRuns,
  listBodyEdits,
  ensureAdvisory,
  listRepos,
  listOwnOpenItems: ({ list }) => list.all("GET /issues", { filter: "created", state: "open" }, { poll: true }),

  async listEvents({ list }, issue) {
    type Event = { event: string; actor: RawUser; created_at: string; label?: { name: string } };
    const events = await list.all<Event>("GET /repos/{owner}/{repo}/issues/{number}/events", issue, { poll: true });
    return events.map(({ event, actor, created_at, label }) => ({
      event,
      by: loginOf(actor),
      at: Date.parse(created_at),
      label: label?.name,
    }));
  },

  async appLogin({ api }) {
    const data = await graphql<{ viewer?: { login: string } }>(api, "query { viewer { login } }");
    return data?.viewer ? data.viewer.login.replace(/(\[bot\])?$/, "[bot]") : SOME_APP;
  },
};

function isCloud(apiUrl: URL): boolean {
  return /^api\.(github\.com|[^.]+\.ghe\.com)$/.test(apiUrl.host);
}

function siteOf(apiUrl: URL): URL {
  return isCloud(apiUrl) ? new URL(apiUrl.origin.replace("//api.", "//")) : apiUrl;
}

/** For the two facts that no REST route gives. Undefined when the query is refused. */
async function graphql<T>(api: Api, query: string, variables: Params = {}): Promise<T | undefined> {
  const url = api.url.href.replace(/(\/v3)?\/*$/, "/graphql");
  const reply = await unlessRefused(
    api.call<{ data?: T | null }>("POST /graphql", { url, query, variables }),
    403,
    404,
  );
  return reply?.data.data ?? undefined;
}

async function* listRepos({ list, viewer }: Session, owner: string): AsyncGenerator<RawRepo> {
  const order = { sort: "pushed", direction: "desc" };
  const login = await viewer();
  // Without `affiliation`, an employer's repos would be swept in.
  if (sameName(owner, login)) return yield* list.each<RawRepo>("GET /user/repos", { ...order, affiliation: "owner" });
  try {
    return yield* list.each<RawRepo>("GET /orgs/{org}/repos", { ...order, org: owner });
  } catch (error) {
    if (!refused(error, 404)) throw error;
  }
  // Another user's list holds no private repo, even one that they share with us.
  const shared = login.endsWith(SOME_APP)
    ? list.all<RawRepo>("GET /installation/repositories", {}, { under: "repositories" })
    : list.all<RawRepo>("GET /user/repos", { affiliation: "collaborator", visibility: "private" });
  const pushed = (raw: RawRepo): number => Date.parse(raw.pushed_at ?? "") || 0;
  const hidden = ((await unlessRefused(shared, 403, 404)) ?? [])
    .filter((raw) => raw.private && sameName(at({ name: raw.full_name }).owner, owner))
    .sort((a, b) => pushed(b) - pushed(a));
  for await (const raw of list.each<RawRepo>("GET /users/{username}/repos", { ...order, username: owner })) {
    while (hidden[0] && pushed(hidden[0]) >= pushed(raw)) yield hidden.shift() as RawRepo;
    yield raw;
  }
  yield* hidden;
}

interface RawRun {
  name: string | null;
  conclusion: string | null;
  html_url: string | null;
  output?: { title: string | null; summary: string | null };
}

async function listCheckRuns({ list }: Session, repo: Repo, commit: string): Promise<Check[]> {
  const read = (route: string, under: string): Promise<RawRun[] | undefined> =>
    unlessRefused(list.all<RawRun>(route, { ...at(repo), head_sha: commit }, { under, poll: true }), 403, 404);
  const toCheck = ({ name, conclusion, html_url, output }: RawRun): Check => ({
    name: name ?? "workflow",
    result: conclusion ?? "pending",
    summary: [output?.title, output?.summary].filter(Boolean).join("\n"),
    url: html_url,
  });
  const runs = await read("GET /repos/{owner}/{repo}/commits/{head_sha}/check-runs", "check_runs");
  if (runs) return runs.map(toCheck);
  // A fine-grained token cannot read checks. Actions' own runs still show red, but other Apps' checks stay unseen.
  const workflows = await read("GET /repos/{owner}/{repo}/actions/runs", "workflow_runs");
  return [...(workflows ?? []).map(toCheck), UNREADABLE];
}

async function listBodyEdits({ api }: Session, issue: Params): Promise<Act[] | undefined> {
  type History = { totalCount: number; nodes: { editedAt: string; editor: RawUser }[] };
  const query = `query ($owner: String!, $repo: String!, $number: Int!) {
    repository(owner: $owner, name: $repo) {
      issue(number: $number) { createdAt userContentEdits(first: 100) { totalCount nodes { editedAt editor { login } } } }
    }
  }`;
  const data = await graphql<{ repository?: { issue?: { createdAt: string; userContentEdits?: History } } }>(
    api,
    query,
    issue,
  );
  const { createdAt, userContentEdits: history } = data?.repository?.issue ?? {};
  if (!history || history.totalCount > history.nodes.length) return undefined;
  // The history of an edited issue includes its first version.
  const original = history.nodes.findLast(({ editedAt }) => editedAt === createdAt);
  const edits = history.nodes.filter((node) => node !== original);
  return edits.map(({ editor, editedAt }) => ({ by: loginOf(editor), at: Date.parse(editedAt) }));
}

async function ensureAdvisory({ api, list, viewer }: Session, repo: Repo, advisory: Advisory): Promise<Placed> {
  type Raw = { html_url: string; author: RawUser; description: string | null };
  const path = "/repos/{owner}/{repo}/security-advisories";
  const isThisWrite = isWriteOf(advisory.description, await viewer());
  const find = async (): Promise<Raw | undefined> =>
    (await list.all<Raw>(`GET ${path}`, at(repo))).find((raw) =>
      isThisWrite({ user: raw.author, body: raw.description }),
    );
  const vulnerabilities = [{ package: { ecosystem: "other", name: repo.name } }];
  try {
    return { url: (await api.ensure(find, `POST ${path}`, { ...at(repo), ...advisory, vulnerabilities })).html_url };
  } catch (error) {
    if (!refused(error, 403, 404, 422)) throw error;
    return { unavailable: `An advisory needs a public repo and a token with admin rights. ${error.message}` };
  }
}
