id: postmortem-gen
name: Postmortem draft
summary: A draft postmortem for an incident that the history shows.
category: emergency
output_mode: issue
cost_tier: high
cooldown_hours: 672
product: document
probe:
  kind: commits
  within_days: 180
  mentioning: [revert, hotfix, rollback, roll back, incident, outage, fix regression, emergency, urgent, data loss]
  files: ["!.*", "!.github/**", "!**/{test,tests,spec,docs}/**", "!**/*.{md,rst}"]
instructions: |
  Look in the history for a fault that reached users and had to be put right in a hurry: a hotfix, a revert after a
  release, a patch version hours behind its predecessor. Use `git tag --contains` or the deploy configuration to
  confirm that the bad commit really shipped. A mistake caught before release is not an incident, and you must not
  dramatise one to have something to write. Neither should you redo an incident that already has its write-up.

  Work back from the fix to the change that introduced the fault, and explain the mechanism, reproducing it on the old
  commit if you can. Then ask why each defence let it through: what the tests covered, what CI ran, what made the
  change look safe. There is usually more than one contributing cause, and "someone was careless" is never among them.
  Use no names.

  Git knows when things were committed and tagged. It does not know when they were deployed or noticed, or how many
  people suffered, so label your timestamps for what they are, in UTC, and leave impact and detection as questions for
  the team.

  The draft has a summary, a timeline, the causes, the resolution, and at most four actions, each tied to a file and
  checked against the present code so that it is not already done. If the fault was a vulnerability, declare the
  answer sensitive.
