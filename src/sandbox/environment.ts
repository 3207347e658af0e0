import { join } from "node:path";
import type { Env } from "../config/home.ts";
import { pathEntries } from "./paths.ts";

/** Each names a file or folder of certificate authorities, which must be visible too. */
const CA_VARIABLES = [
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "PIP_CERT",
  "CARGO_HTTP_CAINFO",
];
const INHERITED =
  /^(LANG|LANGUAGE|LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)|TZ|USER|LOGNAME|JAVA_HOME|GOROOT|GOTOOLCHAIN|RUSTUP_TOOLCHAIN|(PY|RB|NOD)ENV_VERSION|UV_NATIVE_TLS)$/;

export function certificatePaths(env: Env): string[] {
  return CA_VARIABLES.flatMap((name) => pathEntries(env[name] ?? ""));
}

/** What every command starts from. Nothing else of the host's environment gets in. */
export function baseEnvironment(env: Env, home: string): Env {
  const inherited = Object.entries(env).filter(([name]) => INHERITED.test(name) || CA_VARIABLES.includes(name));
  return {
    ...Object.fromEntries(inherited),
    PATH: pathEntries(env.PATH).join(":"),
    HOME: home,
    CI: "true",
    TERM: "dumb",
    // Java takes its home from the user database, not from HOME.
    MAVEN_OPTS: `-Duser.home=${home}`,
    GRADLE_USER_HOME: join(home, ".gradle"),
  };
}

/** Loopback is left alone, so that a repo's tests reach their own servers directly. */
export function proxyEnvironment(port: number): Env {
  const url = `http://127.0.0.1:${port}`;
  const direct = "localhost,127.0.0.1,::1";
  return {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: direct,
    http_proxy: url,
    https_proxy: url,
    no_proxy: direct,
    NODE_USE_ENV_PROXY: "1",
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
  };
}
