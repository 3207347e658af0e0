id: ci-fixes
name: CI repairs
summary: Replace deprecated or broken CI steps.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 72
lifts: workflows
applies: { code: false, traits: [ci] }
probe:
  kind: grep
  required: false
  files: [".{github,gitea,forgejo}/**/*.{yml,yaml}", ".circleci/*", ".gitlab-ci.yml"]
  pattern: '::set-(output|env)|::save-state|::add-path|actions/[a-z-]+@v[123]([^0-9]|$)|actions-rs/|ubuntu-(16|18|20)\.04|macos-1[0-3]|windows-201[69]|circleci/(node|python|golang|ruby):'
instructions: |
  You cannot see CI's logs or run its jobs, so restrict yourself to faults that can be shown from the files. Check
  each step against the repository: does the script it calls exist, is the working directory still there, does the
  cache key hash a lockfile that the project has, does the runtime satisfy the manifest, does the trigger name the
  real default branch, does each `needs` and step output refer to something defined? Run the shell part of a suspect
  step here.

  Then look for what the platform has retired, such as `::set-output`, version 3 of the artifact actions, archived
  actions and withdrawn runner images. Upgrade only to a version that you are sure exists and whose breaking changes
  you know; version 4 of `upload-artifact`, for one, refuses two uploads under one name, which breaks matrix jobs.
  Never write a commit hash from memory, and never swap a pinned hash for a tag.

  Job names may be required by branch protection, so keep them. Do not widen permissions or triggers, expose a secret
  to more steps, add `continue-on-error`, or drop a check. Release and deploy jobs get touched only when plainly
  broken. Being one major version behind is not a fault, and a healthy pipeline needs no edit.

  Parse the YAML afterwards, with `actionlint` if it is installed. For each edit say what was failing or about to, and
  be explicit that the workflow itself has not been run.
