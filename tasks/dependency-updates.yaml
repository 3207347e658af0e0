id: dependency-updates
name: Dependency updates
summary: Patch and minor updates, where no update bot does it.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 72
lifts: dependencies
applies:
  stacks: [node, python, rust, go, maven]
  without_files:
    - ".github/dependabot.{yml,yaml}"
    - "{.github/,.gitlab/,.gitea/,}{renovate.json,renovate.json5,.renovaterc,.renovaterc.json}"
probe: { kind: outdated }
instructions: |
  The list of outdated packages that comes with this brief is your only knowledge of the registry; use no version that
  is absent from it. Choose a small batch that can be reviewed and reverted as one: a family that is released
  together, or a few patch updates of direct dependencies. Majors are out, and below 1.0 a minor step counts as a
  major.

  Before moving a package, find out whether it is held back on purpose. An exact pin among ranges, an override, a
  local patch file, a comment or a reverted bump in the log all say so. In a library, raising the lower bound of a
  range forces the upgrade on every consumer, so prefer moving only the lockfile. Keep the range operator that the
  manifest uses, and keep within the project's minimum runtime.

  A lockfile is written by its own package manager and by nothing else: never type a version or an integrity hash into
  one. The program refreshes it after your edit. Add and remove no packages.
  An update that needs source changes to pass the tests drops out of the batch.

  Tabulate package, old version, new version and where the code uses it. The tests that you run see only the old
  versions, so claim nothing for them, and summarise release notes only if you had them in front of you.
