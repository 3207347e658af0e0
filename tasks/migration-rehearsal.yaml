id: migration-rehearsal
name: Migration rehearsal
summary: Run migrations up and down against a throwaway database.
category: safe
output_mode: issue
cost_tier: very_high
cooldown_hours: 336
proof: experiment
applies: { files: ["**/{migration,migrations,migrate,alembic}/**", "**/db/changelog/**"] }
probe: { kind: commits, files: ["**/{migration,migrations,migrate,alembic}/**", "**/db/changelog/**"] }
instructions: |
  Create an empty database of your own in a temporary folder, on the engine that the project really uses, and point
  the migration tool at it explicitly. Ignore every connection string that you find in the repository. SQLite standing
  in for PostgreSQL proves nothing about PostgreSQL, so if the right engine is not installed, end the rehearsal
  without findings.

  Apply the whole chain from nothing, and compare the result with the checked-in schema or the models. Run the tool a
  second time, which should do nothing. Next go back to the state before the newest few migrations and insert awkward
  but legal rows: nulls, empty strings, duplicates that differ by case, maximum lengths, parents with children.
  Migrate up, down and up again, dumping the schema and checksumming the data at each stop. Empty tables pass almost
  any migration, so the rows are the point. Finally, make one migration fail halfway and see whether a rerun recovers.

  A migration that declares itself irreversible is being honest, as is a project that only rolls forward. One whose
  down step succeeds while losing data that existed before is not. Timings on toy data say little about production.

  For each failure give a self-contained command that builds the database and reproduces it, the engine version, the
  seed rows, and the error or the difference between dumps.
