import { usageError } from "../model/errors.ts";
import type { Clock } from "../model/time.ts";
import { type Api, createApi } from "./api.ts";
import type { ForgeKind } from "./dialect.ts";
import { refused, wrongAddress } from "./failures.ts";
import type { HostedForge, ReplyStore } from "./forge.ts";
import { gitea } from "./gitea.ts";
import { github } from "./github.ts";
import { createOffers } from "./offers.ts";
import { createLister } from "./paging.ts";
import { createRepos } from "./repos.ts";
import { once, type Session } from "./session.ts";
import { findToken } from "./token.ts";
import type { Env } from "./transport.ts";

const KINDS = { github, gitea };

export interface ForgeOptions {
  kind: keyof typeof KINDS;
  apiUrl: string;
  env: Env;
  /** Told each form of the token, so that no log or outbound text shows it. */
  addSecret(secret: string): void;
  signal?: AbortSignal;
  clock?: Clock;
  /** Lets conditional requests stay free from one tick to the next. */
  replyStore?: ReplyStore;
  /** For one request. The default is 30 seconds. */
  timeoutMs?: number;
}

/** Finds the token, and sends no request until one is needed. */
export async function connectForge(options: ForgeOptions): Promise<HostedForge> {
  const kind = KINDS[options.kind];
  const apiUrl = parseApiUrl(options.apiUrl);
  const { token, tokenSource } = await findToken(kind, { ...options, apiUrl });
  const basic = Buffer.from(`x-access-token:${token}`).toString("base64");
  options.addSecret(token);
  options.addSecret(basic);
  const api = await createApi({
    ...options,
    apiUrl,
    token,
    tokenSource,
    clock: options.clock ?? Date.now,
    headers: kind.headers,
    writeGapMs: kind.writeGapMs(apiUrl),
  });
  const session: Session = { api, list: createLister(api, kind.paging), viewer: once(() => readLogin(api, kind)) };
  return {
    viewer: session.viewer,
    gitAuthorization: ({ cloneUrl }) =>
      URL.canParse(cloneUrl) && new URL(cloneUrl).origin === kind.gitOrigin(apiUrl)
        ? `Authorization: Basic ${basic}`
        : undefined,
    ...createRepos(session, kind),
    ...createOffers(session, kind),
  };
}

function parseApiUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) return url;
  throw usageError(
    "forge.api_url is not a plain web address",
    "Write it as https://HOST/PATH, with no login or query.",
  );
}

async function readLogin(api: Api, kind: ForgeKind): Promise<string> {
  try {
    const login = (await api.call<{ login?: string }>("GET /user")).data.login;
    if (login) return login;
  } catch (error) {
    if (kind.appLogin && refused(error, 403)) return kind.appLogin({ api });
    if (!refused(error, 404)) throw error;
  }
  throw wrongAddress(`${api.url.href} is not a forge's API`);
}
