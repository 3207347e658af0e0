import { unescape as percentDecode } from "node:querystring";
import type { Env } from "../../config/home.ts";
import type { Destination } from "../../config/morning-schema.ts";
import { SECOND } from "../../model/time.ts";
import type { Outbound } from "../../outbound/filter.ts";
import { exchange } from "../../outbound/http.ts";
import { shortLine } from "../text.ts";
import { type Message, postFor } from "./services.ts";

const TIMEOUT = 15 * SECOND;

export interface Undelivered {
  /** It never holds the URL. */
  cause: string;
  waitMs?: number;
}

/** Undefined once the service has taken it. */
export async function send(
  destination: Destination,
  message: Message,
  { env, outbound }: { env: Env; outbound: Outbound },
): Promise<Undelivered | undefined> {
  const variable = destination.url_env;
  const given = env[variable]?.trim();
  if (!given) return { cause: `${variable} is not set. Put the URL in the env file` };
  if (!/^https?:\/\//i.test(given) || !URL.canParse(given)) return { cause: `${variable} is not an http(s) URL` };
  outbound.addSecret(given);

  const { body, headers, query = {} } = postFor(destination, await outbound.scrubData(message));
  const url = new URL(given);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  if (url.username || url.password) {
    headers.authorization = `Basic ${Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64")}`;
  }

  const reply = await exchange({ url: url.href, headers, body, env, timeoutMs: TIMEOUT });
  if ("failure" in reply) return { cause: shortLine(outbound.redact(reply.failure), 200) };
  if (reply.status >= 200 && reply.status < 300) return undefined;
  // The reply is not quoted, since it may repeat the secret part of the URL. Discord and Telegram put the wait in it.
  const seconds = Number(/"retry_after":\s*([\d.]+)/.exec(reply.text)?.[1]) || 0;
  const hint = reply.status < 500 && reply.status !== 429 ? `. Check ${variable}` : "";
  return {
    cause: `it answered HTTP ${reply.status}${hint}`,
    waitMs: Math.max(reply.retryAfterMs, seconds * SECOND),
  };
}
