import type { Env } from "../config/home.ts";
import { NightshiftError } from "../model/errors.ts";
import { unreachable, wrongAddress } from "./failures.ts";

/** A `fetch` that reaches one origin only, through the user's proxy, and gives whole replies or a ForgeError. */
export async function createTransport(options: {
  apiUrl: URL;
  env: Env;
  timeoutMs: number;
  signal?: AbortSignal;
}): Promise<(url: string, init: RequestInit) => Promise<Response>> {
  const { apiUrl, signal, timeoutMs } = options;
  const send = await proxiedFetch(options.env, timeoutMs);
  return async (url, init) => {
    const { origin } = new URL(url);
    if (origin !== apiUrl.origin)
      throw wrongAddress(`The forge at ${apiUrl.origin} points to ${origin}, where the token is not sent`);
    signal?.throwIfAborted();
    // AbortSignal.any would leave a trace of every request on a signal that lives as long as `watch`.
    const stop = new AbortController();
    const abort = (): void => stop.abort(new Error("timed out"));
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener("abort", abort);
    try {
      // On a redirect to another origin, fetch itself drops the Authorization header.
      const reply = await send(url, { ...init, signal: stop.signal });
      // Octokit would read a body that was cut off as an empty one.
      const body = await reply.arrayBuffer();
      return new Response(body.byteLength ? body : null, { status: reply.status, headers: [...reply.headers] });
    } catch (error) {
      signal?.throwIfAborted();
      const { cause, message } = error as Error & { cause?: NodeJS.ErrnoException };
      throw unreachable(apiUrl.host, cause?.message || cause?.code || message);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  };
}

async function proxiedFetch(env: Env, timeoutMs: number): Promise<typeof fetch> {
  const setting = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const proxies = { httpProxy: proxyUrl(setting("http_proxy")), httpsProxy: proxyUrl(setting("https_proxy")) };
  if (!proxies.httpProxy && !proxies.httpsProxy) return fetch;
  // Once bundled, a CommonJS package has only its default export.
  const undici = (await import("undici")).default;
  const dispatcher = new undici.EnvHttpProxyAgent({
    ...proxies,
    noProxy: setting("no_proxy"),
    // An abort does not reach the request for a tunnel, which would keep the process alive.
    clientFactory: (origin, options) => new undici.Pool(origin, { ...options, headersTimeout: timeoutMs }),
  });
  return ((url: string, init: object) => undici.fetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}

/** Like git and curl, takes `host:port` to mean HTTP. */
function proxyUrl(setting: string): string {
  const url = setting && !setting.includes("://") ? `http://${setting}` : setting;
  if (!url || (/^(https?|socks5?):/i.test(url) && URL.canParse(url))) return url;
  const cause = "HTTP_PROXY or HTTPS_PROXY is not the address of a proxy that can be used";
  throw new NightshiftError({ code: "proxy", reach: "setup", cause, remedy: "Write it as http://HOST:PORT." });
}
