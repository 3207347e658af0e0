import { NightshiftError, type Reach } from "../model/errors.ts";
import { formatDuration, MINUTE, SECOND } from "../model/time.ts";

export type ReplyHeaders = Record<string, string | number | undefined>;

/** A request that failed. */
export class ForgeError extends NightshiftError {
  /** The HTTP status, or 0 when no usable reply came. */
  readonly status: number;
  /** When a rate limit lifts, in epoch milliseconds. */
  readonly retryAt: number | undefined;

  constructor(details: {
    code: string;
    reach: Reach;
    cause: string;
    remedy: string;
    status: number;
    retryAt?: number;
  }) {
    super(details);
    this.status = details.status;
    this.retryAt = details.retryAt;
  }
}

/** Whether the forge turned a request down with one of these statuses. A rate limit's 403 is no refusal. */
export function refused(error: unknown, ...statuses: number[]): error is ForgeError {
  return error instanceof ForgeError && error.reach !== "passing" && statuses.includes(error.status);
}

/** The result, or undefined when the forge refuses with one of these statuses. */
export async function unlessRefused<T>(request: Promise<T>, ...statuses: number[]): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (refused(error, ...statuses)) return undefined;
    throw error;
  }
}

export function unreachable(host: string, reason: string, status = 0): ForgeError {
  const cause = `The forge at ${host} is not answering (${reason})`;
  const remedy = "The next run tries again. If it lasts, check the network, the proxy and forge.api_url.";
  return new ForgeError({ code: "forge-down", reach: "passing", cause, remedy, status });
}

export function wrongAddress(cause: string): ForgeError {
  const remedy =
    "Set forge.api_url to the API's own address: https://api.github.com, https://HOST/api/v3 for GitHub Enterprise or https://HOST/api/v1 for Gitea.";
  return new ForgeError({ code: "forge-address", reach: "setup", cause, remedy, status: 0 });
}

export function rateLimited(host: string, retryAt: number, now: number): ForgeError {
  const cause = `The forge at ${host} has rate-limited this token for ${formatDuration(retryAt - now)}`;
  const remedy = `Work goes on after ${new Date(retryAt).toISOString()}.`;
  return new ForgeError({ code: "forge-rate-limit", reach: "passing", cause, remedy, status: 429, retryAt });
}

interface Reply {
  status: number;
  headers: ReplyHeaders;
  data: unknown;
}

/** `asked` is the method and path; `tokenSource` names where the token came from. */
export function explainReply(
  { status, headers, data }: Reply,
  { host, asked, tokenSource, now }: { host: string; asked: string; tokenSource: string; now: number },
): ForgeError {
  const said = messageOf(data) || "no reason given";
  const wait = rateLimitWait(status, headers, said, now);
  if (wait !== undefined) return rateLimited(host, now + wait, now);
  if (status >= 500 || status === 408) return unreachable(host, `HTTP ${status}`, status);
  if (status === 401) {
    const cause = `The forge at ${host} rejected the token from ${tokenSource}`;
    const remedy = "It is wrong, expired or revoked: replace it with a new one.";
    return new ForgeError({ code: "forge-login", reach: "setup", cause, remedy, status });
  }
  const needs = headers["x-accepted-github-permissions"];
  const remedies: Record<number, string> = {
    403: needs ? `Give the token this permission: ${needs}.` : "Give the token write access to the repo.",
    404: "Check the name, and that the token may see it.",
  };
  const cause = `The forge refused ${asked} with HTTP ${status}: ${said}`;
  return new ForgeError({ code: "forge-refused", reach: "job", cause, remedy: remedies[status] ?? "", status });
}

/** The order is the one that GitHub documents: `retry-after`, then the reset time, then a minute. */
function rateLimitWait(status: number, headers: ReplyHeaders, said: string, now: number): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const bounded = (wait: number): number => (Number.isNaN(wait) ? MINUTE : Math.min(Math.max(wait, 0), 1440 * MINUTE));
  // The forge's times are compared with its own clock, which ours may not match.
  const forgeNow = Date.parse(String(headers.date)) || now;
  const after = headers["retry-after"]?.toString();
  if (after) return bounded(/^\d+$/.test(after) ? Number(after) * SECOND : Date.parse(after) - forgeNow);
  if (String(headers["x-ratelimit-remaining"]) === "0")
    return bounded(Number(headers["x-ratelimit-reset"]) * SECOND - forgeNow);
  return status === 429 || /rate limit/i.test(said) ? MINUTE : undefined;
}

function messageOf(data: unknown): string {
  const { message, errors } = Object(data) as { message?: unknown; errors?: unknown };
  const details = (Array.isArray(errors) ? errors : []).map((error) =>
    typeof error === "string" ? error : (error?.message ?? `${error?.field} is ${error?.code}`),
  );
  return [message, ...details]
    .filter(Boolean)
    .join(": ")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .slice(0, 300);
}
