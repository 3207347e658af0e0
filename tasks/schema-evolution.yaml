id: schema-evolution
name: Unsafe schema changes
summary: Unsafe database schema changes.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
applies: { traits: [database] }
probe:
  kind: commits
  files: ["**/{migration,migrations,migrate,alembic,db,models,entities}/**", "**/*.{sql,prisma}", "**/*{schema,models,migration}*"]
instructions: |
  Identify the database engine, its version and the way that releases are deployed, because what is safe depends on
  all three. Then read the newest migrations as the SQL that they generate, imagining a large table with live traffic
  and the previous release still running.

  Look for changes that break the old code during the rollout, such as a column dropped or renamed while it is still
  read. Look for those that fail on existing rows: a new `NOT NULL` with no default, a unique index over data that was
  never unique, a narrowed type. Look for long locks: on PostgreSQL an index built without `CONCURRENTLY`, a foreign
  key validated in the same step, or a backfill inside the DDL transaction; on MySQL, remember that DDL does not roll
  back. Check also for a rename that the generator wrote as drop and add, a migration edited after it shipped, two
  competing heads, and models that have drifted from the migrations.

  Migrations that ran long ago are history, and a table created in the same release is empty. Lock warnings are
  irrelevant to an embedded single-user database.

  For each hazard quote the statement, state the condition under which it bites and whether the result is downtime, a
  failed deploy or lost data, and write out the safe sequence release by release. Additive, nullable changes call for
  no comment.
