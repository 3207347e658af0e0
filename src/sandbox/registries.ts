import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Env } from "../config/home.ts";
import { MINUTE } from "../model/time.ts";
import { type Allowed, endpointOf } from "./endpoints.ts";
import { runOnHost } from "./host.ts";
import { storing } from "./output.ts";
import { findProgram } from "./paths.ts";
import { DEFAULT_PYTHON_INDEX, readRegistrySettings } from "./registry-settings.ts";

export interface Registries {
  allowed: Allowed[];
  env: Env;
  /** Writes the settings that no variable can carry into the private home, where later offline steps need them too. */
  settle(home: string, proxyPort: number): void;
}

/** The user's registries, as addresses alone: no credential is carried over. */
export async function findRegistries(hostEnv: Env, userHome: string): Promise<Registries> {
  const settings = readRegistrySettings(hostEnv, userHome);
  const allowed: Allowed[] = [];
  const allowDefaults = (...hosts: string[]): string => {
    allowed.push(...hosts.map((host) => ({ host, port: 443, mayBeLocal: false })));
    return `https://${hosts[0]}`;
  };
  const allow = (written = ""): string | undefined => {
    const [, kind = "", address = ""] = /^(sparse\+)?(https?:\/\/.+)$/.exec(written) ?? [];
    if (!URL.canParse(address)) return undefined;
    if (address.startsWith(DEFAULT_PYTHON_INDEX))
      return `${allowDefaults("pypi.org", "files.pythonhosted.org")}/simple`;
    const url = new URL(address);
    allowed.push({ ...endpointOf(url), mayBeLocal: true });
    return `${kind}${url.origin}${url.pathname}`;
  };
  const allowAll = (list: string[]): string[] => list.flatMap((url) => allow(url) ?? []);

  const npm = allow(settings.npm ?? (await npmDefault(hostEnv)));
  // Yarn 1 writes its own default into lockfiles.
  if (!settings.npm) allowDefaults("registry.yarnpkg.com");
  const yarn = allow(settings.yarn) ?? npm;
  const scopes = settings.npmScopes.flatMap(([key, url]) => allowAll([url]).map((clean) => `${key}=${clean}\n`));
  const [pip, ...pipExtra] = allowAll(settings.pip);
  const [uv, ...uvExtra] = allowAll(settings.uv);
  const go = allowAll(settings.go?.split(/[,|]/) ?? []).join(",") || allowDefaults("proxy.golang.org");
  const goSums = hostEnv.GOSUMDB === "off" ? "off" : new URL(allowDefaults("sum.golang.org")).host;
  const cargo = allow(settings.cargo);
  if (!cargo) allowDefaults("index.crates.io", "static.crates.io");
  const mirrors = settings.maven.flatMap(({ id, mirrorOf, url }) =>
    allowAll([url]).map(
      (clean) => `<mirror><id>${id}</id><mirrorOf>${mirrorOf}</mirrorOf><url>${clean}</url></mirror>`,
    ),
  );
  if (!settings.maven.some(({ mirrorOf }) => /(^|[,:])(\*|central)(,|$)/.test(mirrorOf))) {
    allowDefaults("repo.maven.apache.org", "repo1.maven.org");
  }

  return {
    allowed,
    env: {
      YARN_NPM_REGISTRY_SERVER: yarn,
      COREPACK_NPM_REGISTRY: npm?.replace(/\/$/, ""),
      PIP_INDEX_URL: pip,
      PIP_EXTRA_INDEX_URL: pipExtra.join(" ") || undefined,
      UV_DEFAULT_INDEX: uv,
      UV_EXTRA_INDEX_URL: uvExtra.join(" ") || undefined,
      GOPROXY: go,
      GOSUMDB: goSums,
    },
    settle(home: string, proxyPort: number): void {
      put(home, ".npmrc", `${npm ? `registry=${npm}\n` : ""}${scopes.join("")}`);
      if (yarn) put(home, ".yarnrc", `registry ${JSON.stringify(yarn)}\n`);
      const source = `[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = ${JSON.stringify(cargo)}\n`;
      if (cargo) put(home, ".cargo/config.toml", source);
      // Maven ignores the proxy variables.
      const proxy = `<host>127.0.0.1</host><port>${proxyPort}</port><nonProxyHosts>localhost|127.0.0.1</nonProxyHosts>`;
      const maven = `<mirrors>${mirrors.join("")}</mirrors><proxies><proxy>${proxy}</proxy></proxies>`;
      put(home, ".m2/settings.xml", `<settings>${maven}</settings>\n`);
    },
  };
}

/** Asked of npm itself, outside any project. Undefined on a machine without it. */
async function npmDefault({ PATH, HOME }: Env): Promise<string | undefined> {
  const npm = findProgram("npm", PATH);
  if (!npm) return undefined;
  const argv = [npm, "config", "get", "registry", "--no-update-notifier", "--logs-max=0"];
  const limits = { totalMs: MINUTE, memoryBytes: 2 ** 30, storedBytes: 0 };
  const { tail } = await runOnHost({ argv, cwd: "/", env: { PATH, HOME }, limits });
  return /^https?:\S+$/m.exec(tail)?.[0];
}

/** An earlier step could write to this home, so no symlink in it is followed. `name` is at most one folder deep. */
function put(home: string, name: string, content: string): void {
  const file = join(home, name);
  const folder = dirname(file);
  if (name.includes("/") && !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory())
    rmSync(folder, { force: true });
  storing(() => mkdirSync(folder, { recursive: true }));
  rmSync(file, { force: true, recursive: true });
  storing(() => writeFileSync(file, content, { flag: "wx" }));
}
