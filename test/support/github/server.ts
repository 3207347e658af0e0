import { createHash } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { GIT_PATH, serveGit } from "./git.ts";
import { issueRoutes } from "./issue-routes.ts";
import { pullRoutes } from "./pull-routes.ts";
import { repoRoutes } from "./repo-routes.ts";
import { type Answer, type Call, found, permissionOf, Refusal, type State, type User } from "./state.ts";

export interface Fault {
  /** Tested against `METHOD /path?query`. The default is every API request; git is hit only when named here. */
  on?: RegExp;
  /** `drop` closes the socket, `cut` does so halfway through the body, and `hang` never answers. */
  reply: number | "drop" | "cut" | "hang";
  /** Carry the request out first. */
  afterWrite?: boolean;
  headers?: Record<string, string>;
  message?: string;
  /** The default is once. */
  times?: number;
}

export interface Exchange {
  method: string;
  /** With its query. */
  path: string;
  /** The OpenAPI route that served it. */
  route?: string;
  user?: string;
  headers: IncomingHttpHeaders;
  body?: unknown;
  /** 0 when no whole reply was sent. */
  status: number;
  reply?: string;
  faulted?: boolean;
}

export interface Traffic {
  /** API requests, without those of the test's own people. */
  requests: Exchange[];
  gitRequests: Exchange[];
  faults: Fault[];
  latencyMs: number;
}

/** Marks a request as the test's own: it is not counted, slowed or broken. */
export const TEST_SIDE = "x-test-side";

const ROUTES = Object.entries({ ...repoRoutes, ...issueRoutes, ...pullRoutes }).map(([route, handle]) => {
  const pattern = route.replace(/\{ref\}$/, "(?<ref>.+)").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
  return { route, handle, pattern: new RegExp(`^${pattern}$`) };
});

export async function serve(state: State, traffic: Traffic, request: IncomingMessage, response: ServerResponse) {
  const { method = "GET", url: path = "/", headers } = request;
  const url = new URL(path, state.url);
  const user = authenticate(state, headers.authorization);
  const isGit = GIT_PATH.test(url.pathname);
  const exchange: Exchange = { method, path, user: user?.login, headers, status: 0 };
  let fault: Fault | undefined;
  if (!headers[TEST_SIDE]) {
    (isGit ? traffic.gitRequests : traffic.requests).push(exchange);
    fault = traffic.faults.find(({ on, times = 1 }) => times > 0 && (on ? on.test(`${method} ${path}`) : !isGit));
    if (fault) fault.times = (fault.times ?? 1) - 1;
    if (traffic.latencyMs) await sleep(traffic.latencyMs);
  }
  if (isGit && !fault) {
    await serveGit(state, user, request, response);
    exchange.status = response.statusCode;
    return;
  }
  const sent = await text(request);
  if (!isGit && sent) exchange.body = JSON.parse(sent);
  let reply = fault && !fault.afterWrite ? undefined : answer(state, user, url, exchange);
  if (fault || !reply) {
    const { reply: kind, message = "Injected fault", headers: extra = {} } = fault as Fault;
    exchange.faulted = true;
    if (kind === "hang") return;
    if (kind === "drop") return void request.socket.destroy();
    if (kind === "cut")
      return void response.writeHead(200, { "content-length": 99 }).write("[", () => request.socket.destroy());
    reply = { status: kind, headers: extra, json: JSON.stringify({ message }) };
  }
  Object.assign(exchange, { status: reply.status, reply: reply.json });
  const scopes = user?.scopes ? { "x-oauth-scopes": user.scopes.join(", ") } : {};
  response.writeHead(reply.status, { "content-type": "application/json; charset=utf-8", ...scopes, ...reply.headers });
  response.end(reply.json);
}

function authenticate(state: State, authorization = "") {
  const [scheme, value = ""] = authorization.split(" ");
  const token = scheme?.toLowerCase() === "basic" ? Buffer.from(value, "base64").toString().split(":")[1] : value;
  return [...state.users.values()].find((user) => user.token === token);
}

function answer(state: State, user: User | undefined, url: URL, exchange: Exchange) {
  const headers: Record<string, string> = {};
  try {
    if (!user) throw new Refusal(401, "Bad credentials");
    const result = route(state, user, url, exchange);
    const json = JSON.stringify(exchange.method === "GET" ? paged(result, url, headers) : result.body);
    if (exchange.method !== "GET") return { status: result.status ?? 200, headers, json };
    headers.etag = `W/"${createHash("sha1").update(user.token).update(json).digest("hex")}"`;
    return exchange.headers["if-none-match"] === headers.etag
      ? { status: 304, headers }
      : { status: 200, headers, json };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const body = { message: error.message, errors: error.errors, documentation_url: "https://docs.github.com/rest" };
    return { status: error.status, headers, json: JSON.stringify(body) };
  }
}

function route(state: State, user: User, url: URL, exchange: Exchange) {
  const asked = `${exchange.method} ${url.pathname}`;
  const match = found(ROUTES.find(({ pattern }) => pattern.test(asked)));
  const groups = Object.entries(match.pattern.exec(asked)?.groups ?? {});
  const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
  exchange.route = match.route;
  const call: Call = {
    ...{ state, user, params, query: url.searchParams, body: exchange.body ?? {} },
    get repo() {
      const repo = state.repos.get(`${params.owner}/${params.repo}`.toLowerCase());
      return found(repo && permissionOf(repo, user) !== "none" && repo);
    },
    get issue() {
      return found(this.repo.issues[Number(params.issue_number ?? params.pull_number) - 1]);
    },
  };
  return match.handle(call);
}

function paged({ body, under, beside }: Answer, url: URL, headers: Record<string, string>) {
  if (!Array.isArray(body)) return body;
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const link = (to: number, rel: string) => {
    const target = new URL(url);
    target.searchParams.set("page", String(to));
    return `<${target}>; rel="${rel}"`;
  };
  const last = Math.ceil(body.length / size);
  const links = [page > 1 && link(page - 1, "prev"), page < last && `${link(page + 1, "next")}, ${link(last, "last")}`];
  if (last > 1) headers.link = links.filter(Boolean).join(", ");
  const entries = body.slice((page - 1) * size, page * size);
  return under ? { ...beside, total_count: body.length, [under]: entries } : entries;
}
