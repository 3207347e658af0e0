import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseShard, type Shard } from "./shard.ts";

export type Env = Readonly<Record<string, string | undefined>>;

/** Where everything that the bot stores is. */
export interface Home {
  dir: string;
  /** A shard shares the config, tasks and reports, and keeps the rest in a folder of its own. */
  shard?: Shard;
  config: string;
  envFile: string;
  database: string;
  lock: string;
  /** The last tick's word that there is nothing to do, and the file whose change takes it back. */
  idle: string;
  wake: string;
  log: string;
  reports: string;
  evidence: string;
  mirrors: string;
  /** Each job's own git directory. */
  jobs: string;
  checkouts: string;
  installs: string;
  /** Compiled code, which only makes the next start quicker. */
  codeCache: string;
}

export function findHome(env: Env): Home {
  const dir = resolvePath(env.NIGHTSHIFT_HOME || join(env.HOME || "~", ".nightshift"), ".");
  const shard = env.NIGHTSHIFT_SHARD ? parseShard(env.NIGHTSHIFT_SHARD, env) : undefined;
  const own = shard ? join(dir, "shards", `${shard.index}-of-${shard.count}`) : dir;
  return {
    dir,
    shard,
    idle: join(own, "idle.json"),
    wake: join(own, "wake"),
    config: join(dir, "config.yaml"),
    envFile: join(dir, "env"),
    database: join(own, "nightshift.db"),
    lock: join(own, "shift.lock"),
    log: join(own, "logs", "nightshift.log"),
    reports: join(dir, "reports"),
    evidence: join(own, "evidence"),
    mirrors: join(own, "mirrors"),
    jobs: join(own, "jobs"),
    checkouts: join(own, "checkouts"),
    codeCache: join(dir, "cache"),
    installs: join(own, "installs"),
  };
}

/** An absolute path, with a leading `~` expanded. */
export function resolvePath(path: string, from: string): string {
  return resolve(from, path.replace(/^~(?=\/|$)/, homedir));
}

/** The installed package, which holds tasks/ and references/. This file sits at another depth once it is bundled. */
export function packageDir(dir = dirname(fileURLToPath(import.meta.url))): string {
  return existsSync(join(dir, "tasks")) ? dir : packageDir(dirname(dir));
}
