import Libsql from "libsql";
import { NightshiftError, reachOf } from "../model/errors.ts";
import { MIGRATIONS } from "./migrations.ts";

/** No booleans: libsql aborts the process on one. */
type Parameters = Record<string, string | number | null>;

export interface Database {
  all<Row>(sql: string, parameters?: Parameters): Row[];
  /** Reads row by row, for tables that may not fit in memory. */
  each<Row>(sql: string): Iterable<Row>;
  run(sql: string, parameters?: Parameters): void;
  /** All or nothing. It may be nested. */
  transaction<Result>(work: () => Result): Result;
}

export function openDatabase(file: string): Database {
  const sqlite = new Libsql(file);
  const statements = new Map<string, Libsql.Statement>();
  const prepared = (sql: string): Libsql.Statement => {
    const statement = statements.get(sql) ?? sqlite.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  const database: Database = {
    all: <Row>(sql: string, parameters: Parameters = {}) => prepared(sql).all(parameters) as Row[],
    each: <Row>(sql: string) => sqlite.prepare(sql).iterate({}) as Iterable<Row>,
    run: (sql, parameters = {}) => void prepared(sql).run(parameters),
    transaction(work) {
      if (sqlite.inTransaction) return work();
      sqlite.exec("BEGIN IMMEDIATE");
      try {
        const result = work();
        sqlite.exec("COMMIT");
        return result;
      } finally {
        if (sqlite.inTransaction) sqlite.exec("ROLLBACK");
      }
    },
  };

  const version = (): number => database.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
  try {
    sqlite.exec("PRAGMA busy_timeout = 15000; PRAGMA journal_mode = WAL");
    if (version() > MIGRATIONS.length) throw new Error("a newer Nightshift wrote it");
    if (version() < MIGRATIONS.length) {
      database.transaction(() => {
        for (const migration of MIGRATIONS.slice(version())) sqlite.exec(migration);
        sqlite.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
      });
    }
  } catch (error) {
    const cause = `Cannot open ${file}: ${(error as Error).message}`;
    const remedy =
      reachOf(error) === "passing"
        ? "Check that the disk works and has room."
        : "Check Nightshift's version, or move the file away to start a new history.";
    throw new NightshiftError({ code: "store", reach: "setup", cause, remedy });
  }
  return database;
}
