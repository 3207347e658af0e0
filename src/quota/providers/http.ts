import type { Env } from "../../config/home.ts";
import { describeError } from "../../model/errors.ts";
import { SECOND } from "../../model/time.ts";
import { fromJson, oneLine, QuotaFault } from "../fault.ts";

const TIMEOUT = 15 * SECOND;
const MAX_BYTES = 256 * 1024;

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

  const { status, retryAfter, text } = await get(url, prefix + secret, env).catch((error: unknown) => {
    throw new QuotaFault("unreachable", `No reply from ${new URL(url).host} (${oneLine(explain(error))})`);
  });
  if (status === 401 || status === 403) {
    throw new QuotaFault("auth", `${vendor} refused ${variable} (HTTP ${status})`, { remedy });
  }
  if (status === 429) {
    throw new QuotaFault("throttled", `${vendor} is limiting quota reads (HTTP 429)`, { waitMs: retryAfter * SECOND });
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

async function get(
  url: string,
  authorization: string,
  env: Env,
): Promise<{ status: number; retryAfter: number; text: string }> {
  // Once bundled, a CommonJS package has only its default export.
  const { EnvHttpProxyAgent, request } = (await import("undici")).default;
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? "",
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? "",
    noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
    maxResponseSize: MAX_BYTES,
  });
  // undici honours a signal only once it is connected, and a proxy may never get that far.
  const deadline = AbortSignal.timeout(TIMEOUT);
  deadline.addEventListener("abort", () => void dispatcher.destroy());
  try {
    const headers = { authorization, accept: "application/json", "user-agent": "nightshift" };
    const response = await request(url, { dispatcher, headers });
    const retryAfter = Number(response.headers["retry-after"]) || 0;
    return { status: response.statusCode, retryAfter, text: await response.body.text() };
  } catch (error) {
    throw deadline.aborted ? new Error(`timed out after ${TIMEOUT / SECOND} s`) : error;
  } finally {
    await dispatcher.destroy();
  }
}

/** A failed connection to a host with several addresses has a code and no message. */
function explain(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ERR_INVALID_URL") return "HTTPS_PROXY or HTTP_PROXY is not a URL";
  return describeError(error) || String(code);
}
