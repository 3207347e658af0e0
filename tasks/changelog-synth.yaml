id: changelog-synth
name: Changelog entries
summary: Add what an existing changelog lacks, from the commits.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 168
applies:
  code: false
  files: ["{docs/,packages/*/,crates/*/,}{CHANGELOG,CHANGES,HISTORY,NEWS}{,.md,.rst,.txt,.adoc}"]
  without_files: ["{.changeset/config.json,release-please-config.json,.releaserc*,cliff.toml,towncrier.toml}"]
probe: { kind: commits }
instructions: |
  Find the point up to which the changelog is complete, from its newest version heading and the matching tag, or
  failing that from the last commit that edited it. Go through everything after that point and ask of each commit
  whether a user could notice it. Features, fixes, changed defaults, removals and a higher minimum runtime qualify.
  Refactoring, tests, CI and routine bumps do not, unless this file has always listed them.

  Subjects mislead, so read the diff before you write the entry. Several commits that build one feature make one line.
  A change that was reverted, or a fix to something never released, makes none. Check that the entry is not already
  present in other words.

  Describe the effect from the user's side, for instance "Paths with spaces no longer fail on upload", and copy the
  file's tense, headings, order and link style. Use only pull request numbers that appear in the log. New lines go
  under the unreleased heading; invent no version or date, and do not edit a released section.

  If a tool assembles this file from fragments or commit messages, or the history shows that it is only ever written
  on release day, keep your hands off it. A security fix that is not yet released gets neutral wording. In your
  summary, pair each new entry with its commits and say what you judged too minor to list.
