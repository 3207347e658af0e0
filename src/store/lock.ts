import Libsql from "libsql";

export interface Lock {
  release(): void;
}

/**
 * Takes the lock, or returns undefined while another process holds it. It is SQLite's own file lock, which the
 * kernel frees the moment that its holder dies, so there is no stale lock to detect.
 */
export function tryLock(file: string): Lock | undefined {
  const sqlite = new Libsql(file, { timeout: 0 });
  try {
    sqlite.exec("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE");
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
