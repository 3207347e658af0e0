import { setMaxListeners } from "node:events";
import type { Env } from "../config/home.ts";
import { connectThrough, proxiesOf } from "../outbound/http.ts";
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
  // Each request in flight listens, and Node would print a warning at the eleventh.
  if (signal) setMaxListeners(0, signal);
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
  const proxies = proxiesOf(env);
  if (!proxies.httpProxy && !proxies.httpsProxy) return fetch;
  const dispatcher = await connectThrough(proxies, { timeoutMs });
  // Once bundled, a CommonJS package has only its default export.
  const { fetch: send } = (await import("undici")).default;
  return ((url: string, init: object) => send(url, { ...init, dispatcher })) as unknown as typeof fetch;
}
