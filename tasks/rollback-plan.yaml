id: rollback-plan
name: Rollback plan
summary: How to undo the latest risky change.
category: emergency
output_mode: issue
cost_tier: high
cooldown_hours: 672
product: document
probe: { kind: commits, within_days: 90 }
instructions: |
  Among the recent changes, find the latest one that a plain revert would not undo, because it leaves something
  behind: a migrated schema, data or messages in a new format, rotated keys, renamed infrastructure, a published
  package, clients that have already updated. If everything recent is stateless, `git revert` is the whole plan and
  nobody needs it written down.

  The central question is whether the old code can run against what the new code has written. Answer it by reading
  both versions or, better, by producing data with the new one and loading it with the old. Identify the point of no
  return, and what is lost by going back after it. Try the revert in a temporary clone to discover conflicts and later
  commits that depend on the change, and run the tests there.

  Prefer the lightest way back that works: a flag, then the previous artefact, then a revert, and a restore from
  backup last. Order matters, since a down migration usually has to run while the code that contains it is still
  deployed. A published version is superseded and never reused. Say so if fixing forward is safer.

  Set out the change and the last good commit, the signs that should trigger the rollback, what to save first,
  numbered steps with this project's real commands, and the final check. Mark which steps you rehearsed and which rest
  on assumptions about production.
