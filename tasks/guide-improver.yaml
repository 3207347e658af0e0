id: guide-improver
name: Contributor guide gaps
summary: Gaps in contributor guides and agent instructions.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
applies:
  files: ["**/{CONTRIBUTING,DEVELOPING,DEVELOPMENT,DEVELOPERS,HACKING,AGENTS,CLAUDE}{,.md,.rst,.adoc}", "README*"]
probe: { kind: commits }
instructions: |
  Work out what it really takes to get a first change accepted here, and compare that with what the guides say. The
  real requirements are in CI, the hooks and the scripts: tool versions, services that must be running, environment
  variables, code to regenerate, a changelog fragment, a sign-off.

  The history shows where people stumble. Follow-up commits like "run formatter", "update snapshots" or "forgot the
  generated file" each mark a rule that someone learned from a red build. Files that always change together, such as
  an option, its schema and its docs, reveal a procedure that may be written nowhere. Rehearse a small change using
  only the guide, and notice each moment when you need something that it did not tell you, for example how to run one
  test.

  For agent instruction files, the valuable lines are those that cannot be inferred from the code: what never to edit,
  which command is the quick check, which one is dangerous.

  Do not ask for a code of conduct, templates or an explanation of git, and do not ask a one-person project to adopt
  process. Anything that a linked page already covers is covered. Suggest up to five additions, each with the evidence
  that its absence trips people, the place where it belongs and the exact text to paste. A guide that got you through
  needs none.
