id: commit-normalize
name: Commit convention
summary: Where a repo declares a commit convention, write it down or enforce it with tools already there.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 24
applies: { code: false }
probe:
  kind: grep
  files: ["*", ".github/**", ".husky/**", "docs/contribut*"]
  pattern: '[Cc]onventional[ -]?[Cc]ommit|commitlint|commitizen|gitlint|semantic-release|release-please|Signed-off-by'
instructions: |
  A project may have chosen a format for commit messages and then told nobody, or installed a checker and never
  connected it. Find the declaration: a commitlint, commitizen or gitlint configuration, a release tool that parses
  subjects, a message template, a paragraph for contributors. A habit that you notice in the log is no declaration,
  and without one you have no work here.

  Hold the last hundred subjects against the rule, ignoring merges, reverts and bots. See whether pull requests are
  squashed, because then the title is what matters and a local hook would check the wrong thing. Note any real damage,
  such as a fix that the release tool skipped for want of a prefix.

  Close one gap. Either add a short passage to the existing contributor guide, with the allowed types taken from the
  configuration and two good examples from this log, or connect the checker that is already a dependency to the hook
  manager that is already in use. In the second case, feed it one valid and one invalid message, and make sure that it
  accepts the maintainers' recent commits.

  History is never rewritten, amended or reworded. Bring in no new tool and blame no author. Where the rule is both
  written down and followed, stop. Cite the declaration and give the share of recent commits that meet it.
