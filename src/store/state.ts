import type { Database } from "./database.ts";

/** Small JSON values that last across ticks and are no part of a job's record. */
export interface State {
  get<Value>(key: string): Value | undefined;
  set(key: string, value: unknown): void;
  remove(key: string): void;
  /** Every entry whose key starts with `prefix`, by key. */
  list<Value>(prefix: string): { key: string; value: Value }[];
}

export function createState(database: Database): State {
  return {
    get(key) {
      const [row] = database.all<{ value: string }>("SELECT value FROM state WHERE key = :key", { key });
      return row && JSON.parse(row.value);
    },
    set: (key, value) =>
      database.run("INSERT OR REPLACE INTO state VALUES (:key, :value)", { key, value: JSON.stringify(value) }),
    remove: (key) => database.run("DELETE FROM state WHERE key = :key", { key }),
    list: (prefix) =>
      database
        .all<{ key: string; value: string }>(
          "SELECT key, value FROM state WHERE key >= :prefix AND key < :prefix || char(0x10ffff) ORDER BY key",
          { prefix },
        )
        .map(({ key, value }) => ({ key, value: JSON.parse(value) })),
  };
}
