import { existsSync, statSync, writeFileSync } from "node:fs";
import Libsql from "libsql";

export interface Lock {
  release(): void;
}

/**
 * Takes the lock, or returns undefined while another process holds it. It is SQLite's own file lock, which the
 * kernel frees the moment that its holder dies, so there is no stale lock to detect.
 */
export function tryLock(file: string): Lock | undefined {
  const lock = begin(file, "BEGIN IMMEDIATE", 0);
  if (!lock) return undefined;
  // Onlookers try this second file, so that their look can delay a holder but never turn one away.
  let sign: Lock | undefined;
  try {
    writeFileSync(signOf(file), "");
    sign = begin(signOf(file), "BEGIN EXCLUSIVE", 5000);
  } catch {
    // The lock holds without its sign.
  }
  return {
    release() {
      sign?.release();
      lock.release();
    },
  };
}

/** When the lock's holder took it. Undefined while it is free. */
export function heldSince(file: string): number | undefined {
  if (!existsSync(signOf(file))) return undefined;
  const look = begin(signOf(file), "BEGIN; PRAGMA schema_version", 0);
  look?.release();
  return look ? undefined : Math.floor(statSync(signOf(file)).mtimeMs);
}

function signOf(file: string): string {
  return `${file}.held`;
}

function begin(file: string, transaction: string, waitMs: number): Lock | undefined {
  const sqlite = new Libsql(file, { timeout: 0 });
  try {
    sqlite.exec(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = OFF; ${transaction}`);
  } catch (error) {
    sqlite.close();
    if (String((error as { code?: string }).code).startsWith("SQLITE_BUSY")) return undefined;
    throw error;
  }
  return {
    release() {
      sqlite.exec("ROLLBACK");
      sqlite.close();
    },
  };
}
