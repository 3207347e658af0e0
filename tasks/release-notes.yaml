id: release-notes
name: Release notes
summary: Draft notes for the changes since the last tag.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 168
applies:
  code: false
  without_files: ["{.changeset/config.json,release-please-config.json,.releaserc*}"]
probe: { kind: commits, since: last-tag }
instructions: |
  Write for a person on the last tagged version who has two minutes to decide whether to upgrade. Work from the net
  difference between that tag and the present, using the log as an index, so that nothing added and later withdrawn
  gets announced.

  Put first whatever they must do: breaking changes, migrations, dropped platforms, each with the old and the new
  usage. Follow with the two or three things that they will be glad of, each with a short example that you have run.
  Close with fixes, named by the symptom that a user would have seen. Something behind a flag that is off is not yet a
  feature. Quote a speed-up only when a commit gives the measurement, and use no superlatives.

  Look at how earlier releases were announced, in a releases folder, the docs or annotated tags, and take the same
  place and form. With no precedent, a single `RELEASE_NOTES.md` headed as an unreleased draft will do. Update an
  existing draft in preference to starting a second. Tagging, version bumps and dates belong to the maintainer, and so
  does disclosing a vulnerability.

  When the range holds only housekeeping, or the changelog's unreleased section already tells this story, there are no
  notes to write. State the range you covered and which version step the changes imply, with the change that decides
  it.
