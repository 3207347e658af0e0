import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import http, { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { type Duplex, pipeline } from "node:stream";
import { connect as connectTls } from "node:tls";
import type { Env } from "../config/home.ts";
import {
  type Allowed,
  type Endpoint,
  endpointOf,
  formatEndpoint,
  isLocalAddress,
  parseEndpoints,
  upstreamFor,
} from "./endpoints.ts";

/** The sockets are ours, so a command must not be able to use up our descriptors or memory. */
const MAX_SOCKETS = 1000;
const MAX_REFUSALS_KEPT = 20;

export interface Gateway {
  /** Speaks the proxy protocol with a client. */
  serve(client: Socket): void;
  /** Joins a client straight to an allowed endpoint. */
  forward(client: Socket, target: Endpoint): void;
  /** Ends every connection, and returns the hosts that were refused. */
  close(): string[];
}

class Refusal extends Error {}

/** One command's way out: CONNECT and plain HTTP, to the allowed endpoints only. */
export function createGateway(
  allowed: readonly Allowed[],
  env: Env,
  resolve = (host: string): Promise<LookupAddress[]> => lookup(host, { all: true }),
): Gateway {
  const sockets = new Set<Socket>();
  const refused = new Set<string>();
  let isClosed = false;

  const own = (socket: Socket): Socket => {
    sockets.add(socket);
    socket.on("error", () => socket.destroy()).once("close", () => sockets.delete(socket));
    return isClosed || sockets.size > MAX_SOCKETS ? socket.destroy(new Error("No more connections")) : socket;
  };
  const refuse = (target: Endpoint): never => {
    const name = target.port === 443 || target.port === 80 ? target.host : formatEndpoint(target);
    if (refused.size < MAX_REFUSALS_KEPT) refused.add(name.slice(0, 260));
    throw new Refusal();
  };
  const entriesFor = ({ host, port }: Endpoint): Allowed[] =>
    allowed.filter((entry) => entry.host === host && entry.port === port);

  /** A socket to the target, or to the user's proxy for it. */
  const open = async (target: Endpoint, scheme: "http" | "https"): Promise<{ socket: Socket; upstream?: URL }> => {
    const entries = entriesFor(target);
    if (entries.length === 0) refuse(target);
    const upstream = upstreamFor(env, scheme, target);
    if (upstream) return { socket: await connected(own(dialUpstream(upstream))), upstream };
    const addresses = await resolve(target.host);
    const isLocal = addresses.some(({ address }) => isLocalAddress(address));
    if (isLocal && !entries.some((entry) => entry.mayBeLocal)) refuse(target);
    // The addresses that were checked are the ones dialled: a second look-up could answer differently.
    const checked: LookupFunction = (_host, _options, answer) => process.nextTick(answer, null, addresses);
    const { host, port } = target;
    const socket = connect({ host, port, lookup: checked, autoSelectFamily: true, allowHalfOpen: true });
    return { socket: await connected(own(socket)) };
  };

  const tunnel = async (target: Endpoint): Promise<Socket> => {
    const { socket, upstream } = await open(target, "https");
    if (!upstream) return socket;
    const path = formatEndpoint(target);
    const headers = { host: path, ...credentialsFor(upstream) };
    const request = http.request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
    const [answer, , early] = (await once(request, "connect")) as [IncomingMessage, Socket, Buffer];
    if (answer.statusCode === 200) {
      socket.unshift(early);
      return socket;
    }
    socket.destroy();
    throw new Error(`The user's proxy answered ${answer.statusCode}`);
  };

  const onConnect = async (request: IncomingMessage, client: Duplex, early: Buffer): Promise<void> => {
    const [target] = parseEndpoints(request.url ?? "");
    if (!target) throw new Refusal();
    const remote = await tunnel(target);
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    remote.write(early);
    splice(client, remote);
  };

  const onRequest = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const url = new URL(request.url ?? "");
    if (url.protocol !== "http:") throw new Refusal();
    const { socket, upstream } = await open(endpointOf(url), "http");
    response.once("close", () => socket.destroy());
    const { "proxy-authorization": _, "proxy-connection": __, ...headers } = request.headers;
    const onward = http.request({
      method: request.method,
      path: `${upstream ? url.origin : ""}${url.pathname}${url.search}`,
      // The client's own Host header could name another site on the same server.
      headers: { ...headers, host: url.host, connection: "close", ...(upstream && credentialsFor(upstream)) },
      createConnection: () => socket,
    });
    request.pipe(onward.on("error", () => socket.destroy()));
    const [answer] = (await once(onward, "response")) as [IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.headers);
    pipeline(answer, response, () => {});
  };

  const server = http.createServer({ requestTimeout: 0 });
  server.on("request", (request, response) => {
    onRequest(request, response).catch((error) => response.writeHead(...statusFor(error)).end());
  });
  server.on("connect", (request, client, early) => {
    onConnect(request, client, early).catch((error) => client.end(`HTTP/1.1 ${statusFor(error).join(" ")}\r\n\r\n`));
  });

  return {
    serve: (client: Socket): void => void server.emit("connection", own(client)),
    forward(client: Socket, target: Endpoint): void {
      own(client).allowHalfOpen = true;
      tunnel(target).then(
        (remote) => splice(client, remote),
        () => client.destroy(),
      );
    },
    close(): string[] {
      isClosed = true;
      for (const socket of sockets) socket.destroy();
      return [...refused];
    },
  };
}

function statusFor(error: unknown): [number, string] {
  return error instanceof Refusal ? [403, "Host not allowed by the Nightshift sandbox"] : [502, "Bad Gateway"];
}

function dialUpstream(upstream: URL): Socket {
  const { host, port } = endpointOf(upstream);
  if (upstream.protocol === "http:") return connect({ host, port });
  return connectTls({ host, port, servername: isIP(host) ? undefined : host });
}

function credentialsFor({ username, password }: URL): OutgoingHttpHeaders {
  if (!username && !password) return {};
  return { "proxy-authorization": `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}` };
}

async function connected(socket: Socket): Promise<Socket> {
  await once(socket, "connect");
  return socket.setNoDelay();
}

function splice(client: Duplex, remote: Duplex): void {
  pipeline(client, remote, () => {});
  pipeline(remote, client, () => {});
}
