import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";
import type { Seed, TestForge } from "./github/index.ts";
import { createPerson, type Person, type Site } from "./github/people.ts";
import { parts } from "./parts.ts";
import { writeFiles } from "./temp.ts";

const NOBODY = 65534;

const settings = (port: number) => `RUN_MODE=prod
[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT=${port}
ROOT_URL=http://127.0.0.1:${port}/
DISABLE_SSH=true
OFFLINE_MODE=true
[database]
DB_TYPE=sqlite3
SQLITE_JOURNAL_MODE=WAL
SQLITE_TIMEOUT=20000
[security]
INSTALL_LOCK=true
PASSWORD_HASH_ALGO=pbkdf2_v1
[service]
DISABLE_REGISTRATION=true
[cron.update_checker]
ENABLED=false
[actions]
ENABLED=false
[log]
LEVEL=Warn
`;

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

/** The real Gitea on loopback. Skip the suite when `parts.gitea` is missing. */
export async function startGitea(): Promise<TestForge> {
  const program = parts.gitea as string;
  const dir = mkdtempSync(join(tmpdir(), "nightshift-gitea-"));
  const port = await freePort();
  writeFiles(dir, { "custom/conf/app.ini": settings(port) });
  // Gitea refuses to run as root.
  const isRoot = process.getuid?.() === 0;
  if (isRoot)
    for (const path of ["", "custom", "custom/conf", "custom/conf/app.ini"]) chownSync(join(dir, path), NOBODY, NOBODY);
  const env = {
    PATH: "/usr/local/bin:/usr/bin:/bin",
    HOME: dir,
    USER: isRoot ? "nobody" : userInfo().username,
    GITEA_WORK_DIR: dir,
  };
  const options = { cwd: dir, env, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  const password = randomBytes(12).toString("hex");
  await promisify(execFile)(program, ["migrate"], options);
  const account = ["--username", "overseer", "--email", "overseer@example.invalid", "--password", password];
  await promisify(execFile)(program, ["admin", "user", "create", "--admin", ...account], options);
  const server = spawn(program, ["web"], { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  const kill = () => void server.kill("SIGKILL");
  process.once("exit", kill);
  const url = `http://127.0.0.1:${port}`;
  const site: Site = { kind: "gitea", url, apiUrl: `${url}/api/v1` };
  const people = new Map<string, Person>();
  const organisations = new Set<string>();

  async function logIn(login: string, scopes: string[]) {
    const headers = { authorization: `Basic ${btoa(`${login}:${password}`)}`, "content-type": "application/json" };
    const body = JSON.stringify({ name: "test", scopes });
    const reply = await fetch(`${site.apiUrl}/users/${login}/tokens`, { method: "POST", headers, body });
    return createPerson(site, login, ((await reply.json()) as { sha1: string }).sha1);
  }

  await vi.waitFor(() => fetch(`${url}/api/healthz`), { timeout: 60_000, interval: 100 });
  const admin = await logIn("overseer", ["all"]);

  async function addUser(login: string) {
    await admin.api("POST", "/admin/users", {
      username: login,
      email: `${login}@example.invalid`,
      password,
      must_change_password: false,
    });
    // The least that docs/forges.md asks for.
    const person = await logIn(login, ["write:repository", "write:issue", "read:user", "read:organization"]);
    people.set(login, person);
    return person;
  }

  const owner = await addUser("octocat");

  async function addRepo(name: string, { files = { "README.md": `# ${name}\n` }, ...seed }: Seed = {}) {
    const [login = "", repo] = name.split("/");
    if (!people.has(login) && !organisations.has(login)) {
      await admin.api("POST", `/admin/users/${owner.login}/orgs`, { username: login });
      organisations.add(login);
    }
    await admin.api("POST", `/admin/users/${login}/repos`, {
      name: repo,
      private: seed.private,
      default_branch: "main",
    });
    if (files) {
      await (people.get(login) ?? owner).push(name, "main", files, "Start");
      // Gitea takes in a push after it has answered.
      await vi.waitUntil(async () => !(await admin.api("GET", `/repos/${name}`)).empty, {
        timeout: 30_000,
        interval: 100,
      });
    }
    if (seed.archived || seed.hasIssues === false)
      await admin.api("PATCH", `/repos/${name}`, { archived: seed.archived, has_issues: seed.hasIssues });
  }

  return {
    ...site,
    owner,
    env: { GITEA_TOKEN: owner.token },
    addUser,
    addRepo,
    grant: (repo, login, permission) => admin.api("PUT", `/repos/${repo}/collaborators/${login}`, { permission }),
    setCi: (repo, sha, { name, state, summary }) =>
      admin.api("POST", `/repos/${repo}/statuses/${sha}`, { context: name, state, description: summary }),
    async stop() {
      process.off("exit", kill);
      kill();
      await exited;
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
