import { setFlagsFromString } from "node:v8";
import type { Dispatcher } from "undici";
import type { Env } from "../config/home.ts";
import { describeError, NightshiftError } from "../model/errors.ts";
import { SECOND } from "../model/time.ts";

const MAX_REPLY_BYTES = 256 * 1024;

type Proxies = Record<"httpProxy" | "httpsProxy" | "noProxy", string>;

export function proxiesOf(env: Env): Proxies {
  const setting = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  return {
    httpProxy: proxyUrl(setting("http_proxy")),
    httpsProxy: proxyUrl(setting("https_proxy")),
    noProxy: setting("no_proxy"),
  };
}

/** Like git and curl, takes `host:port` to mean HTTP. */
function proxyUrl(setting: string): string {
  const url = setting && !setting.includes("://") ? `http://${setting}` : setting;
  if (!url || (/^(https?|socks5?):/i.test(url) && URL.canParse(url))) return url;
  const cause = "HTTPS_PROXY or HTTP_PROXY is not a URL that can serve as a proxy";
  throw new NightshiftError({ code: "proxy", reach: "setup", cause, remedy: "Write it as http://HOST:PORT." });
}

/** A dispatcher that goes through the user's proxies. */
export async function connectThrough(
  proxies: Proxies,
  { timeoutMs, maxResponseSize }: { timeoutMs: number; maxResponseSize?: number },
): Promise<Dispatcher> {
  const { default: EnvHttpProxyAgent } = await import("undici/lib/dispatcher/env-http-proxy-agent.js");
  const { default: Pool } = await import("undici/lib/dispatcher/pool.js");
  // As undici's index does, to give every dispatcher `request` and `connect`.
  const { default: Base } = await import("undici/lib/dispatcher/dispatcher.js");
  Object.assign(Base.prototype, (await import("undici/lib/api/index.js")).default);
  return new EnvHttpProxyAgent({
    ...proxies,
    maxResponseSize,
    // An abort does not reach the request for a tunnel, which would keep the process alive.
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: timeoutMs }),
  });
}

interface Request {
  url: string;
  headers: Record<string, string>;
  /** Makes it a POST. */
  body?: string;
  env: Env;
  timeoutMs: number;
}

export type Exchange = { status: number; retryAfterMs: number; text: string } | { failure: string };

/** One request with a small reply. A redirect is never followed, since a secret would go with it. */
export async function exchange({ url, headers, body, env, timeoutMs }: Request): Promise<Exchange> {
  const deadline = AbortSignal.timeout(timeoutMs);
  let close = async (): Promise<void> => {};
  try {
    const limits = { timeoutMs, maxResponseSize: MAX_REPLY_BYTES };
    const dispatcher = await connectThrough(proxiesOf(env), limits);
    const { origin, pathname, search } = new URL(url);
    close = () => dispatcher.destroy();
    // undici honours a signal only once it is connected, and a proxy may never get that far.
    deadline.addEventListener("abort", () => void close());
    // V8 would start to optimise undici's WebAssembly parser, and then hold up the exit for longer than a tick takes.
    setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
    const response = await dispatcher.request({
      origin,
      path: pathname + search,
      headers: { "user-agent": "nightshift", ...headers },
      method: body === undefined ? "GET" : "POST",
      body,
    });
    const retryAfterMs = (Number(response.headers["retry-after"]) || 0) * SECOND;
    return { status: response.statusCode, retryAfterMs, text: await response.body.text() };
  } catch (error) {
    // A failed connection to a host with several addresses has a code and no message.
    const cause = describeError(error) || String((error as NodeJS.ErrnoException).code);
    return { failure: deadline.aborted ? `timed out after ${timeoutMs / SECOND} s` : cause };
  } finally {
    // Code caches are valid only under the flags that they were made with.
    setFlagsFromString("--wasm-dynamic-tiering --wasm-tier-up");
    await close();
  }
}
