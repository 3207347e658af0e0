import type { Env } from "../../config/home.ts";
import { SECOND } from "../../model/time.ts";
import { exchange } from "../../outbound/http.ts";
import { fromJson, oneLine, QuotaFault } from "../fault.ts";

const TIMEOUT = 15 * SECOND;

interface QuotaRequest {
  vendor: string;
  url: string;
  /** The variable that holds the key, and what goes before the key in the Authorization header. */
  key: { variable: string; prefix: string; remedy: string };
  env: Env;
}

/** One GET. A redirect is never followed, since the key would go with it. */
export async function getQuotaJson({ vendor, url, key, env }: QuotaRequest): Promise<unknown> {
  const { variable, prefix, remedy } = key;
  const secret = env[variable]?.trim();
  if (!secret) throw new QuotaFault("auth", `${variable} is not set`, { remedy });
  if (/[^!-~]/.test(secret)) throw new QuotaFault("auth", `${variable} holds characters that no key has`, { remedy });

  const headers = { authorization: prefix + secret, accept: "application/json" };
  const reply = await exchange({ url, headers, env, timeoutMs: TIMEOUT });
  if ("failure" in reply)
    throw new QuotaFault("unreachable", `No reply from ${new URL(url).host} (${oneLine(reply.failure)})`);
  const { status, retryAfterMs, text } = reply;
  if (status === 401 || status === 403) {
    throw new QuotaFault("auth", `${vendor} refused ${variable} (HTTP ${status})`, { remedy });
  }
  if (status === 429) {
    throw new QuotaFault("throttled", `${vendor} is limiting quota reads (HTTP 429)`, { waitMs: retryAfterMs });
  }
  if (status >= 300 && status < 400) {
    throw new QuotaFault("no-data", `${vendor} answered with a redirect (HTTP ${status}), which is not followed`);
  }
  if (status !== 200) throw new QuotaFault("unreachable", `${vendor} answered HTTP ${status}`);
  // An error message may quote the key. A key too short to be real could match anything.
  const body = fromJson(secret.length < 12 ? text : text.replaceAll(secret, "[key]"));
  if (body === undefined) throw new QuotaFault("no-data", `${vendor} sent a reply that is not JSON`);
  return body;
}
