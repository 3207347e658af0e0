import { NightshiftError } from "../model/errors.ts";
import type { ForgeKind } from "./dialect.ts";
import type { Env } from "./transport.ts";

export async function findToken(
  kind: ForgeKind,
  { apiUrl, env }: { apiUrl: URL; env: Env; signal?: AbortSignal },
): Promise<{ token: string; tokenSource: string }> {
  const variable = kind.tokenVariables.find((name) => env[name]?.trim());
  const command = kind.tokenCommand?.(apiUrl, env);
  const token = (variable ? env[variable] : undefined)?.trim();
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

function loginError(cause: string, remedy: string): NightshiftError {
  return new NightshiftError({ code: "forge-login", reach: "setup", cause, remedy });
}
