import type { Reading } from "../model/quota.ts";
import type { Database } from "./database.ts";

export interface SpendEntry {
  provider: string;
  job: string;
  tokens: number;
  at: number;
}

/** The tokens that we ourselves used. */
export interface Spend {
  add(entry: SpendEntry): void;
  /** Tokens spent after `at`. From 0, that is all of them. */
  since(provider: string, at: number): number;
  /** Entries after `at`, oldest first. */
  list(provider: string, at: number): SpendEntry[];
}

export function createSpend(database: Database): Spend {
  // Each row carries the running total, so that a sum costs two look-ups however long the history is.
  const totalAt = (provider: string, at: number): number =>
    database.all<{ total: number }>(
      "SELECT total FROM spend WHERE provider = :provider AND at <= :at ORDER BY at DESC, rowid DESC LIMIT 1",
      { provider, at },
    )[0]?.total ?? 0;
  return {
    add: ({ provider, job, at, ...entry }) =>
      database.transaction(() => {
        const tokens = Math.round(entry.tokens);
        const total = totalAt(provider, at) + tokens;
        database.run("INSERT INTO spend VALUES (:provider, :job, :tokens, :at, :total)", {
          provider,
          job,
          tokens,
          at,
          total,
        });
        // There are later rows only after the clock was set back.
        database.run("UPDATE spend SET total = total + :tokens WHERE provider = :provider AND at > :at", {
          provider,
          tokens,
          at,
        });
      }),
    since: (provider, at) => totalAt(provider, Number.MAX_SAFE_INTEGER) - totalAt(provider, at),
    list: (provider, at) =>
      database.all("SELECT provider, job, tokens, at FROM spend WHERE provider = :provider AND at > :at ORDER BY at", {
        provider,
        at,
      }),
  };
}

/** Past quota readings, for charts and statistics. */
export interface Readings {
  add(provider: string, reading: Reading): void;
  /** Oldest first. */
  since(at: number): { provider: string; reading: Reading }[];
  clearBefore(at: number): void;
}

export function createReadings(database: Database): Readings {
  return {
    add: (provider, reading) =>
      database.run("INSERT INTO readings VALUES (:provider, :at, :reading)", {
        provider,
        at: reading.at,
        reading: JSON.stringify(reading),
      }),
    since: (at) =>
      database
        .all<{ provider: string; reading: string }>(
          "SELECT provider, reading FROM readings WHERE at >= :at ORDER BY at",
          { at },
        )
        .map(({ provider, reading }) => ({ provider, reading: JSON.parse(reading) })),
    clearBefore: (at) => database.run("DELETE FROM readings WHERE at < :at", { at }),
  };
}
