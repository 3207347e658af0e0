id: task-groomer
name: Backlog grooming
summary: Open issues and TODOs that are stale, duplicated or too vague to start.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
applies: { code: false }
probe: { kind: todos, files: ["**"] }
instructions: |
  Turn the backlog that is lying around in this repository into something a person could act on. Your material is the
  TODO, FIXME and HACK comments, any to-do file, and such issues as are quoted in this prompt. You cannot open the
  tracker, so never assume that a referenced ticket is closed.

  Date each note with blame, looking past reformatting commits, and read the code as it was then and as it is now.
  Decide which it is. Done: the work happened and the note stayed. Unblocked: it waits for a version, date or platform
  drop that has since arrived, which the manifest can confirm. Duplicate: several notes want the same change. Vague:
  nobody could tell when it was finished. Urgent: it admits to a missing check or a wrong result on a live path.

  Age alone condemns nothing, and an accurate note about a known limit is doing its job. Placeholders in templates and
  notes in copied code are not this project's backlog.

  Offer at most ten decisions, urgent and unblocked ones first. For a deletion, cite the commit that did the work. For
  a vague note, write the replacement, with the first step and the test of being done, from what the history reveals
  of its intent. A bare inventory is something `grep` can already produce, so if you have no verdicts, return none.
