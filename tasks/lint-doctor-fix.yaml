id: lint-doctor-fix
name: Automatic lint fixes
summary: Run the repo's own fixer and offer what it changes.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 24
builtin: fixer
probe: { kind: linter }
instructions: |
  Apply the automatic fixes of the linter that this project has already chosen and configured: `eslint --fix`, `biome
  lint --write`, `ruff check --fix`, `cargo clippy --fix`, `golangci-lint run --fix` or react-doctor. Use the version
  that the project pins, since another version has other rules and would produce a change that the project's CI
  disagrees with.

  Take only the fixes that the tool itself calls safe. Flags such as `--unsafe` and `--unsafe-fixes` allow edits that
  alter behaviour, and nobody has asked for those. Make no edits by hand either: the value of this change is that a
  reviewer can reproduce it with one command and get the same bytes.

  A fixer that rewrites most of the tree is a sign that the project does not really use it, or that its configuration
  was not picked up; offer nothing then. The same goes for a run that leaves the tree as it was, and for one after
  which a test that used to pass fails.

  The description names the tool, the exact command and the files that it rewrote.
