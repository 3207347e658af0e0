import type { Env } from "../config/home.ts";
import { once } from "../model/async.ts";
import { usageError } from "../model/errors.ts";
import type { Clock } from "../model/time.ts";
import { createApi } from "./api.ts";
import type { HostedForge } from "./forge.ts";
import { gitea } from "./gitea.ts";
import { github } from "./github.ts";
import { createLabels } from "./labels.ts";
import type { ForgeMemory } from "./memory.ts";
import { createOffers } from "./offers.ts";
import { createLister } from "./paging.ts";
import { createPullRequests } from "./pulls.ts";
import { createRepos } from "./repos.ts";
import type { Session } from "./session.ts";
import { at } from "./shapes.ts";
import { createThreads } from "./threads.ts";
import { findToken, readAccount } from "./token.ts";
import { createTrust } from "./trust.ts";

const KINDS = { github, gitea };

export interface ForgeOptions {
  kind: keyof typeof KINDS;
  apiUrl: string;
  env: Env;
  /** Told each form of the token, so that no log or outbound text shows it. */
  addSecret(secret: string): void;
  signal?: AbortSignal;
  clock?: Clock;
  memory?: ForgeMemory;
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
  const account = once(() => readAccount(api, kind, tokenSource));
  const session: Session = { api, list: createLister(api, kind.paging), viewer: async () => (await account()).login };
  return {
    viewer: session.viewer,
    gitAuthorization: ({ cloneUrl }) =>
      URL.canParse(cloneUrl) && new URL(cloneUrl).origin === kind.gitOrigin(apiUrl)
        ? `Authorization: Basic ${basic}`
        : undefined,
    ...createRepos(session, kind),
    ...createOffers(session, kind),
    ...createPullRequests(session, kind),
    ...createThreads(session, kind),
    ...createTrust(session, kind),
    ...createLabels(session, kind),
    tokenScopes: async () => (await account()).scopes,
    ensureAdvisory: async (repo, advisory) =>
      kind.ensureAdvisory?.(session, repo, advisory) ?? { unavailable: "This forge has no private advisories" },
    ensureAttachment: async (repo, number, file) =>
      kind.ensureAttachment?.(session, { ...at(repo), number }, file) ?? {
        unavailable: "This forge's API takes no attachments",
      },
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
