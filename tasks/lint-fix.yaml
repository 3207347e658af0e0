id: lint-fix
name: Lint fixes
summary: Fix what the repo's own linter reports, without reformatting.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 24
probe: { kind: linter }
instructions: |
  Run the linter exactly as the project does, through its script, Makefile target or CI step, and with its
  configuration. What it reports is the whole of the job. If it is clean, or the project has none, change nothing:
  your own taste is not a lint rule.

  Group the reports by rule and start with those that point at a real fault: an unawaited promise, an unchecked error,
  a shadowed variable, a mutable default argument. When there are many, finish one or two rules everywhere, so that
  the reviewer has one idea to check.

  Understand each report before you act on it. An "unused" import may register a plugin or re-export a name; an unused
  variable may hold a call that has an effect; `== null` usually means "null or undefined" on purpose; adding a hook
  dependency can start a render loop. Where the honest fix would change behaviour and no test tells you which
  behaviour is right, skip that report.

  Never get to green by silencing: no disable comments, no `noqa`, no casts to `any`, no edits to the lint
  configuration or its ignore list. Do not run a formatter over lines that you had no reason to touch, and keep out of
  generated and vendored files.

  Lint again at the end. Give the command, the number of reports per rule before and after, and each one that you
  skipped with the reason.
