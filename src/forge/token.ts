import type { Env } from "../config/home.ts";
import { NightshiftError } from "../model/errors.ts";
import { SECOND } from "../model/time.ts";
import type { Api } from "./api.ts";
import type { ForgeKind } from "./dialect.ts";
import { refused, wrongAddress } from "./failures.ts";

export async function findToken(
  kind: ForgeKind,
  { apiUrl, env, signal }: { apiUrl: URL; env: Env; signal?: AbortSignal },
): Promise<{ token: string; tokenSource: string }> {
  const variable = kind.tokenVariables.find((name) => env[name]?.trim());
  const command = kind.tokenCommand?.(apiUrl);
  const token = (variable ? env[variable] : command && (await printedBy(command, env, signal)))?.trim();
  const tokenSource = variable ?? `\`${command?.slice(0, 3).join(" ")}\``;
  if (!token) {
    const login = command ? `, or log in so that ${tokenSource} prints one` : "";
    const remedy = `Set ${kind.tokenVariables[0]} in the environment or in Nightshift's env file${login}.`;
    throw loginError(`There is no token for the forge at ${apiUrl.host}`, remedy);
  }
  // fetch would quote a value that cannot be a header in its error.
  if (/[^\x21-\x7e]/.test(token))
    throw loginError(`The token from ${tokenSource} holds a space or another stray character`, "Paste it again.");
  return { token, tokenSource };
}

/** Whose the token is, and its scopes where it shows them. */
export async function readAccount(
  api: Api,
  kind: ForgeKind,
  tokenSource: string,
): Promise<{ login: string; scopes: string[] | null }> {
  try {
    const { data, headers } = await api.call<{ login?: string }>("GET /user");
    const scopes = headers["x-oauth-scopes"]?.toString().split(/[, ]+/).filter(Boolean) ?? null;
    if (data.login) return { login: data.login, scopes };
  } catch (error) {
    if (!refused(error, 403, 404)) throw error;
    if (error.status === 403 && kind.appLogin) return { login: await kind.appLogin({ api }), scopes: null };
    if (error.status === 403)
      throw loginError(error.message, `Replace the token in ${tokenSource} with one that may read its own user.`);
  }
  throw wrongAddress(`${api.url.href} is not a forge's API`);
}

function loginError(cause: string, remedy: string): NightshiftError {
  return new NightshiftError({ code: "forge-login", reach: "setup", cause, remedy });
}

/** Undefined when the program is missing or fails. */
async function printedBy(argv: string[], env: Env, signal?: AbortSignal): Promise<string | undefined> {
  const { runOnHost } = await import("../sandbox/host.ts");
  const lines: string[] = [];
  const limits = { totalMs: 10 * SECOND, memoryBytes: 2 ** 30, storedBytes: 0 };
  try {
    const { exitCode } = await runOnHost({
      argv,
      cwd: "/",
      env,
      limits,
      signal,
      onLine: (line) => void lines.push(line),
    });
    signal?.throwIfAborted();
    return exitCode === 0 ? lines.join("\n") : undefined;
  } catch (error) {
    if (error instanceof NightshiftError && error.code === "missing-program") return undefined;
    throw error;
  }
}
