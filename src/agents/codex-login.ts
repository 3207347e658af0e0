import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { NightshiftError } from "../model/errors.ts";
import type { Lock } from "../store/lock.ts";
import { parseJson, type Run, type Setup } from "./adapter.ts";
import { readAgentFile } from "./agent-files.ts";
import { setupError } from "./credentials.ts";

const RETRY_MS = 200;

const token = z.string().min(8);
const loginSchema = z.object({
  OPENAI_API_KEY: z.null().optional(),
  auth_mode: z.literal("chatgpt").nullish(),
  tokens: z.object({ id_token: token, access_token: token, refresh_token: token, account_id: z.string().nullish() }),
  last_refresh: z.iso.datetime({ offset: true }),
});
type Login = z.infer<typeof loginSchema>;

/** One run's use of the login. */
export interface Lease {
  /** The run's CODEX_HOME, with its own copy of the login. */
  home: string;
  /** Saves the copy if Codex has refreshed it. */
  keep(): void;
  release(): void;
}

/**
 * The bot's own ChatGPT login. A refresh token works once, so one run has it at a time and every refresh is saved.
 * The run's copy has a fixed place, where the next run finds a refresh that a kill left unsaved.
 */
export function codexLogin({ stateDir, addSecret }: Setup): { lease(run: Run): Promise<Lease> } {
  const logins = join(stateDir, "logins");
  const folder = join(logins, "codex");
  const file = join(folder, "auth.json");
  const home = join(logins, "codex-in-use");
  const copy = join(home, "auth.json");

  function register(login: Login): void {
    const { id_token, access_token, refresh_token } = login.tokens;
    for (const secret of [id_token, access_token, refresh_token]) addSecret(secret);
  }

  function saved(): Login {
    const text = existsSync(file) ? readFileSync(file, "utf8") : "";
    const login = parseJson(loginSchema, text);
    if (login) return login;
    const quoted = `'${folder.replaceAll("'", "'\\''")}'`;
    const remedy = `Sign in with ChatGPT: mkdir -p ${quoted} && CODEX_HOME=${quoted} codex login`;
    if (parseJson(z.object({ OPENAI_API_KEY: z.string() }), text)) {
      throw setupError("would-bill", `${file} holds an API key that bills per token`, remedy);
    }
    throw setupError("agent-login", text ? `${file} is not a Codex login` : "The bot has no Codex login", remedy);
  }

  let lastSeen = "";
  function keep(): void {
    const text = readAgentFile(copy).toString();
    const fresh = text === lastSeen ? undefined : parseJson(loginSchema, text);
    if (!fresh) return;
    register(fresh);
    const old = saved();
    const isNewer = Date.parse(fresh.last_refresh) > Date.parse(old.last_refresh);
    if (isNewer && fresh.tokens.account_id === old.tokens.account_id) {
      // Only the checked fields are taken, since the agent could write the copy too.
      const login = { ...JSON.parse(readFileSync(file, "utf8")), ...fresh };
      writeFileSync(`${file}.new`, JSON.stringify(login, null, 2), { mode: 0o600, flush: true });
      renameSync(`${file}.new`, file);
    }
    lastSeen = text;
  }

  function clear(): void {
    keep();
    rmSync(home, { recursive: true, force: true });
  }

  register(saved());
  return {
    async lease(run) {
      const lock = await waitForLock(join(logins, "codex.lock"), run);
      try {
        clear();
        register(saved());
        mkdirSync(home, { mode: 0o700 });
        writeFileSync(copy, readFileSync(file), { mode: 0o600 });
      } catch (error) {
        lock.release();
        throw error;
      }
      const release = (): void => {
        try {
          clear();
        } finally {
          lock.release();
        }
      };
      return { home, keep, release };
    },
  };
}

async function waitForLock(file: string, { signal, limits }: Run): Promise<Lock> {
  const { tryLock } = await import("../store/lock.ts");
  for (let waited = 0; waited <= limits.totalMs; waited += RETRY_MS) {
    const lock = tryLock(file);
    if (lock) return lock;
    await sleep(RETRY_MS, undefined, { signal });
  }
  throw new NightshiftError({
    code: "login-busy",
    reach: "passing",
    cause: "Another job is using the Codex login",
    remedy: "This job goes on once that one is done.",
  });
}
