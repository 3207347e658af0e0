import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { MINUTE } from "../../src/model/time.ts";

export interface WindowState {
  usedPercent: number;
  /** Minutes from when the window is set. Leave it out for a window that has not started. */
  resetsIn?: number;
}

export interface Windows {
  fiveHour?: WindowState;
  weekly?: WindowState;
}

interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
  /** Runs before the reply is sent, and may hold it back. */
  before?: () => unknown;
}

/** A mostly unused five-hour window in its last 50 minutes: the planner burns it even on a first reading. */
export const EXPIRING: Windows = { fiveHour: { usedPercent: 10, resetsIn: 40 } };

/**
 * A Z.ai stand-in on loopback, closed when the running test ends. Its `url` is the provider's `api_url`.
 * With `modelUrl`, `/api/anthropic/X` is forwarded to `modelUrl/X`.
 */
export async function startQuotaServer(options: { windows?: Windows; modelUrl?: string; clock?: () => number } = {}) {
  const { windows = EXPIRING, modelUrl, clock = Date.now } = options;
  const requests: { path: string; authorization: string | undefined }[] = [];
  const rows: Record<string, object> = {};
  let override: Reply | undefined;

  /** Changes the windows that are named and keeps the other. It also ends a `reply`. */
  function set(changed: Windows) {
    override = undefined;
    for (const [name, { usedPercent, resetsIn }] of Object.entries(changed)) {
      rows[name] = {
        type: "TOKENS_LIMIT",
        ...(name === "weekly" ? { unit: 6, number: 1 } : { unit: 3, number: 5 }),
        percentage: usedPercent,
        nextResetTime: resetsIn === undefined ? undefined : clock() + resetsIn * MINUTE,
      };
    }
  }
  set(windows);

  const server = createServer(async (incoming, response) => {
    const path = incoming.url ?? "";
    if (modelUrl && path.startsWith("/api/anthropic/")) {
      return forward(incoming, response, modelUrl + path.slice("/api/anthropic".length));
    }
    const isQuota = path === "/api/monitor/usage/quota/limit";
    if (!isQuota && !override) return void response.writeHead(404).end();
    requests.push({ path, authorization: incoming.headers.authorization });
    const ordinary = { code: 200, success: true, data: { level: "pro", limits: Object.values(rows) } };
    const { status = 200, headers, body = ordinary, before } = override ?? {};
    await before?.();
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Quota requests so far. Model requests are not among them. */
    requests,
    set,
    /** Answers with this, on any path, until the next `set`. */
    reply(reply: Reply) {
      override = reply;
    },
  };
}

function forward(incoming: IncomingMessage, response: ServerResponse, url: string) {
  const outgoing = request(url, { method: incoming.method, headers: incoming.headers }, (answer) => {
    response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    answer.on("error", () => response.destroy()).pipe(response);
  });
  outgoing.on("error", () => response.destroy());
  response.on("close", () => outgoing.destroy());
  incoming.pipe(outgoing);
}
