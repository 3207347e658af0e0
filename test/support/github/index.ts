import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bare, createBare, type Files } from "./git.ts";
import { createPerson, type Person, type Site } from "./people.ts";
import { type Fault, serve, type Traffic } from "./server.ts";
import { type Check, found, type Permission, type Repo, type RepoSettings, type State, type User } from "./state.ts";

export type Seed = Partial<Pick<RepoSettings, "private" | "archived" | "hasIssues">> & {
  /** The first commit, on `main`. The default is a README; null leaves the repo empty. */
  files?: Files | null;
};

export type CiResult = Pick<Check, "name" | "state"> & { summary?: string };

/** What the GitHub stand-in and the real Gitea both offer a test. */
export interface TestForge extends Site {
  /** `octocat`, whose token is in `env`. */
  owner: Person;
  /** What Nightshift needs in its environment. */
  env: Record<string, string>;
  addUser(login: string): Promise<Person>;
  /** `name` is `OWNER/NAME`. An owner that does not exist yet becomes an organisation that `octocat` runs. */
  addRepo(name: string, seed?: Seed): Promise<void>;
  grant(repo: string, login: string, permission: Permission): Promise<void>;
  setCi(repo: string, sha: string, result: CiResult): Promise<void>;
  stop(): Promise<void>;
}

export type GitHubStandIn = Awaited<ReturnType<typeof startGitHub>>;

/** A GitHub on loopback, with real git behind it. It answers from this process, so call it asynchronously. */
export async function startGitHub({ clock = Date.now } = {}) {
  const root = mkdtempSync(join(tmpdir(), "nightshift-github-"));
  const traffic: Traffic = { requests: [], gitRequests: [], faults: [], latencyMs: 0 };
  const server = createServer((request, response) => {
    serve(state, traffic, request, response).catch((error) => {
      // A client that is killed mid-request is no fault of ours.
      if (!request.socket.destroyed) response.writeHead(500).end(String(error.stack));
    });
  });
  // Tests block this process for long enough that an idle timeout would race with a reused socket.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const site: Site = { kind: "github", url, apiUrl: url };
  let lastId = 0;
  const state: State = {
    url,
    users: new Map(),
    repos: new Map(),
    nextId: () => ++lastId,
    now: clock,
    mergeableUnknownFor: 0,
  };
  const repoNamed = (name: string) => found(state.repos.get(name.toLowerCase()));

  function addAccount(login: string, type: User["type"], scopes: User["scopes"]) {
    const user = { id: state.nextId(), login, type, scopes, token: `dummy-${randomBytes(12).toString("hex")}` };
    state.users.set(login.toLowerCase(), user);
    return user;
  }

  function register(name: string, settings: Partial<RepoSettings>) {
    const [login = ""] = name.split("/");
    const account = state.users.get(login.toLowerCase()) ?? addAccount(login, "Organization", null);
    const id = state.nextId();
    const repo: Repo = {
      ...{ id, name, owner: account, dir: join(root, `${id}.git`), issues: [], labels: [], checks: [], advisories: [] },
      ...{ private: false, fork: false, archived: false, hasIssues: true, allowsDrafts: true, defaultBranch: "main" },
      ...{ mergeMethods: ["merge", "squash", "rebase"], sizeKb: 120, language: "JavaScript", pushedAt: clock() },
      rights: new Map(account.type === "Organization" ? [[owner.login, "admin"]] : []),
      ...settings,
    };
    state.repos.set(name.toLowerCase(), repo);
    return repo;
  }

  const owner = createPerson(site, "octocat", addAccount("octocat", "User", ["repo"]).token);
  const shared = {
    ...site,
    owner,
    env: { NIGHTSHIFT_GH_TOKEN: owner.token },
    /** A login that ends in `[bot]` is an App. `scopes: null` makes a fine-grained token. */
    async addUser(login: string, { scopes = ["repo", "workflow"] }: { scopes?: string[] | null } = {}) {
      const user = login.endsWith("[bot]") ? addAccount(login, "Bot", null) : addAccount(login, "User", scopes);
      return createPerson(site, login, user.token);
    },
    /** `from` is the path of a repo whose history is copied. */
    async addRepo(name: string, { files, from, ...settings }: Seed & Partial<RepoSettings> & { from?: string } = {}) {
      const repo = register(name, settings);
      if (from || files !== undefined) createBare(repo, from ?? files ?? null);
    },
    async grant(repo: string, login: string, permission: Permission) {
      repoNamed(repo).rights.set(login, permission);
    },
    /** A commit status, or with `run` a check run. */
    async setCi(repo: string, sha: string, result: CiResult & { run?: boolean }) {
      repoNamed(repo).checks.push({ id: state.nextId(), sha, summary: "", run: false, ...result });
    },
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  } satisfies TestForge;

  return {
    ...shared,
    state,
    requests: traffic.requests,
    gitRequests: traffic.gitRequests,
    /** Adds `repo-0`, `repo-1`, ..., each pushed a minute before the last. Their git data is made on first use. */
    addRepos(login: string, amount: number, settings: Partial<RepoSettings> = {}) {
      for (let n = 0; n < amount; n++) register(`${login}/repo-${n}`, { pushedAt: clock() - n * 60_000, ...settings });
    },
    /** The bare repo, for `git(dir, ...)`. */
    gitDir: (repo: string) => bare(repoNamed(repo)),
    inject: (fault: Fault) => void traffic.faults.push({ ...fault }),
    clearFaults: () => void traffic.faults.splice(0),
    setLatency(ms: number) {
      traffic.latencyMs = ms;
    },
  };
}
