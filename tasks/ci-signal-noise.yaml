id: ci-signal-noise
name: CI signal and noise
summary: CI jobs that fail without meaning or never catch anything.
category: map
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
applies: { code: false, traits: [ci] }
probe:
  kind: grep
  required: false
  files: [".{github,gitea,forgejo}/workflows/*", ".{circleci,buildkite,ci}/**", ".gitlab-ci.yml", "Jenkinsfile"]
  pattern: 'continue-on-error|allow_failure|\|\| *(true|:|exit 0)|set \+e|--exit-zero|passWithNoTests|retry|paths(-ignore)?:|@(latest|main|master)'
instructions: |
  Ask two things of every CI job: what mistake would turn it red, and what else would? Follow each step down through
  the scripts that it calls to the command whose exit status finally counts.

  A job gives no signal when its status is swallowed by `|| true` or a pipe without `pipefail`, when a formatter runs
  in write mode with no diff afterwards, when its test pattern matches no files, when a path filter omits the code
  that it checks, when a matrix variable is never used, or when a summary job is skipped, and so passes, after its
  prerequisites fail. Prove it where you can by planting an error in a scratch copy and running the same command.

  A job makes noise when it can fail with no fault in the change: tools installed at their latest version, live
  external sites, timing thresholds, secrets that forks do not get. You have no run history, so quote no failure
  rates; commits that say "retrigger" or "fix CI" are the evidence available. A job marked as advisory, such as one on
  a nightly compiler, is allowed to be loud.

  Tabulate job, trigger, what it catches and your verdict, then detail the doubtful ones with the line responsible and
  the smallest repair. Note any check that the project defines but CI never runs. If every job means what it says, no
  table is needed.
