/** The format's version is the number of these that have run. Add to the end; never edit one that was released. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE journal (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    job TEXT NOT NULL,
    event TEXT NOT NULL,
    hash TEXT NOT NULL
  );
  CREATE INDEX journal_by_job ON journal (job);
  CREATE TRIGGER journal_no_update BEFORE UPDATE ON journal BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
  CREATE TRIGGER journal_no_delete BEFORE DELETE ON journal BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;

  CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    repo TEXT NOT NULL COLLATE NOCASE,
    task TEXT NOT NULL,
    state TEXT NOT NULL,
    outcome TEXT,
    updated_at INTEGER NOT NULL,
    summary TEXT NOT NULL
  );
  CREATE INDEX jobs_unfinished ON jobs (state) WHERE state <> 'ended';
  CREATE INDEX jobs_by_time ON jobs (updated_at);
  CREATE INDEX jobs_by_task ON jobs (task, updated_at);
  CREATE INDEX jobs_by_repo ON jobs (repo, updated_at);
  CREATE INDEX jobs_by_repo_and_task ON jobs (repo, task, updated_at);

  CREATE TABLE spend (provider TEXT NOT NULL, job TEXT NOT NULL, tokens INTEGER NOT NULL, at INTEGER NOT NULL, total INTEGER NOT NULL);
  CREATE INDEX spend_by_time ON spend (provider, at);

  CREATE TABLE readings (provider TEXT NOT NULL, at INTEGER NOT NULL, reading TEXT NOT NULL);
  CREATE INDEX readings_by_time ON readings (at);

  CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  `,
];
