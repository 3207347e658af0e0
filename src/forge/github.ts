import { SECOND } from "../model/time.ts";
import type { Api, Params } from "./api.ts";
import type { ForgeKind } from "./dialect.ts";
import { refused, unlessRefused } from "./failures.ts";
import { type Session, SOME_APP } from "./session.ts";
import { at, type RawRepo, sameName } from "./shapes.ts";

export const github: ForgeKind = {
  tokenVariables: ["NIGHTSHIFT_GH_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"],
  tokenCommand: (apiUrl) => ["gh", "auth", "token", "--hostname", siteOf(apiUrl).host],
  headers: { "x-github-api-version": "2022-11-28" },
  paging: { sizeParam: "per_page", size: 100, omitsLinks: false },
  writeGapMs: (apiUrl) => (isCloud(apiUrl) ? SECOND : 0),
  gitOrigin: (apiUrl) => siteOf(apiUrl).origin,
  authorParam: "creator",
  asDraft: () => ({ draft: true }),
  labelRefs: async (_session, _repo, names) => names,
  listRepos,
  listOwnOpenItems: ({ list }) => list.all("GET /issues", { filter: "created", state: "open" }),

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
