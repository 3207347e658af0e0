import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import type { Env } from "../config/home.ts";
import { type Clock, MINUTE, SECOND } from "../model/time.ts";
import { createReplyCache } from "./cache.ts";
import { explainReply, ForgeError, type ReplyHeaders, rateLimited, wrongAddress } from "./failures.ts";
import type { ForgeMemory } from "./memory.ts";
import { createKeyedQueue, createQueue } from "./pace.ts";
import { createTransport } from "./transport.ts";

const ATTEMPTS = 4;
const LONGEST_WAIT = MINUTE;

export interface ApiOptions {
  apiUrl: URL;
  token: string;
  tokenSource: string;
  env: Env;
  clock: Clock;
  /** Sent with every request. */
  headers: Record<string, string>;
  /** Writes go one at a time, this far apart. With 0 they do not wait for each other. */
  writeGapMs: number;
  timeoutMs?: number;
  signal?: AbortSignal;
  memory?: ForgeMemory;
}

export type Params = Record<string, unknown>;

export interface Reply<T> {
  data: T;
  headers: ReplyHeaders;
}

/** A forge's HTTP API. Routes are Octokit's: `GET /repos/{owner}/{repo}`. Every failure is a ForgeError. */
export interface Api {
  readonly url: URL;
  /** For a request that does no harm when repeated. It is tried again after an outage or a short rate limit. */
  call<T>(route: string, params?: Params): Promise<Reply<T>>;
  /** A read that costs no rate limit while its answer stays the same. */
  poll<T>(route: string, params?: Params): Promise<Reply<T>>;
  /** For a write that must happen once. `find` looks for its result before each try, and after the last. */
  ensure<T>(find: () => Promise<T | undefined>, route: string, params: Params): Promise<T>;
  pause(ms: number): Promise<void>;
}

export async function createApi(options: ApiOptions): Promise<Api> {
  const { apiUrl, clock, signal, tokenSource } = options;
  const { host } = apiUrl;
  const quiet = (): void => {};
  const octokit = new Octokit({
    auth: options.token,
    baseUrl: apiUrl.href.replace(/\/+$/, ""),
    userAgent: "nightshift",
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  const transport = await createTransport({ ...options, timeoutMs: options.timeoutMs ?? 30 * SECOND });
  const request = { fetch: transport, log: octokit.log };
  const cache = createReplyCache(options.memory?.replies);
  const writes = createQueue(options.writeGapMs);
  const ensures = createKeyedQueue();
  const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal });
  let limitedUntil = options.memory?.limitedUntil(host) ?? 0;

  /** Resolves to undefined on 304. */
  async function exchange<T>(route: string, params: Params): Promise<Reply<T> | undefined> {
    // One rate limit holds back every request: GitHub bans tokens that keep asking.
    const wait = limitedUntil - clock();
    if (wait > LONGEST_WAIT) throw rateLimited(host, limitedUntil, clock());
    if (wait > 0) await pause(wait);
    const headers = { ...options.headers, ...(params.headers as object) };
    try {
      const reply = await octokit.request(route, { ...params, headers, request });
      if (typeof reply.data !== "object" && reply.data) throw wrongAddress(`${apiUrl.href} does not answer in JSON`);
      return reply;
    } catch (error) {
      signal?.throwIfAborted();
      const { cause, response } = error as Error & { response?: Reply<unknown> & { status: number } };
      if (!response) throw cause instanceof ForgeError ? cause : error;
      if (response.status === 304) return undefined;
      const { method, url } = octokit.request.endpoint(route, params);
      const asked = `${method} ${new URL(url).pathname}`;
      const failure = explainReply(response, { host, asked, tokenSource, now: clock() });
      limitedUntil = Math.max(limitedUntil, failure.retryAt ?? 0);
      if (failure.retryAt) options.memory?.noteLimit(host, limitedUntil);
      throw failure;
    }
  }

  function send<T>(route: string, params: Params): Promise<Reply<T>> {
    const paced = options.writeGapMs > 0 && !route.startsWith("GET ");
    return (paced ? writes(() => exchange(route, params)) : exchange(route, params)) as Promise<Reply<T>>;
  }

  /** Waits before another try, or throws when none is worth making. */
  async function backOff(error: unknown, attempt: number): Promise<void> {
    const passing = error instanceof ForgeError && error.reach === "passing";
    if (!passing || attempt >= ATTEMPTS || limitedUntil - clock() > LONGEST_WAIT) throw error;
    await pause(100 * 3 ** (attempt - 1) + options.writeGapMs);
  }

  async function call<T>(route: string, params: Params = {}): Promise<Reply<T>> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await send<T>(route, params);
      } catch (error) {
        await backOff(error, attempt);
      }
    }
  }

  async function poll<T>(route: string, params: Params = {}): Promise<Reply<T>> {
    const { url } = octokit.request.endpoint(route, params);
    const known = readStored<T>(cache.get(url));
    const headers = known && { "if-none-match": known.headers.etag };
    const fresh: Reply<T> | undefined = await call<T>(route, { ...params, headers });
    if (!fresh) return known as Reply<T>;
    const { etag, link } = fresh.headers;
    if (etag) cache.set(url, JSON.stringify({ data: fresh.data, headers: { etag, link } }));
    return fresh;
  }

  async function ensure<T>(find: () => Promise<T | undefined>, route: string, params: Params): Promise<T> {
    let found = await find();
    for (let attempt = 1; found === undefined; attempt++) {
      try {
        return (await send<T>(route, params)).data;
      } catch (error) {
        const isFinal = await backOff(error, attempt).then(
          () => false,
          () => true,
        );
        // Even a refusal may mean that an earlier try got through.
        found = await find();
        if (found === undefined && isFinal) throw error;
      }
    }
    return found;
  }

  return {
    url: apiUrl,
    call,
    poll,
    pause,
    // One at a time for each address, or two lanes could both look, find nothing and send.
    ensure: (find, route, params) =>
      ensures(octokit.request.endpoint(route, params).url, () => ensure(find, route, params)),
  };
}

/** A damaged entry only costs a full request. */
function readStored<T>(json: string | undefined): Reply<T> | undefined {
  try {
    const stored = JSON.parse(json ?? "null");
    return stored?.headers?.etag ? stored : undefined;
  } catch {
    return undefined;
  }
}
