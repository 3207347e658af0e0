import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export type Env = Readonly<Record<string, string | undefined>>;

/** Where everything that the bot stores is. */
export interface Home {
  dir: string;
  config: string;
  envFile: string;
  database: string;
  lock: string;
  log: string;
  reports: string;
  evidence: string;
  mirrors: string;
  /** Each job's own git directory. */
  jobs: string;
  checkouts: string;
  installs: string;
}

export function findHome(env: Env): Home {
  const dir = resolvePath(env.NIGHTSHIFT_HOME || join(env.HOME || "~", ".nightshift"), ".");
  return {
    dir,
    config: join(dir, "config.yaml"),
    envFile: join(dir, "env"),
    database: join(dir, "nightshift.db"),
    lock: join(dir, "shift.lock"),
    log: join(dir, "logs", "nightshift.log"),
    reports: join(dir, "reports"),
    evidence: join(dir, "evidence"),
    mirrors: join(dir, "mirrors"),
    jobs: join(dir, "jobs"),
    checkouts: join(dir, "checkouts"),
    installs: join(dir, "installs"),
  };
}

/** An absolute path, with a leading `~` expanded. */
export function resolvePath(path: string, from: string): string {
  return resolve(from, path.replace(/^~(?=\/|$)/, homedir));
}

/** The installed package, which holds tasks/ and references/. This file sits at another depth once it is bundled. */
export function packageDir(dir = dirname(fileURLToPath(import.meta.url))): string {
  return existsSync(join(dir, "package.json")) ? dir : packageDir(dirname(dir));
}
