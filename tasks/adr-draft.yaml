id: adr-draft
name: Decision record
summary: Record one significant, undocumented decision, from evidence in the history.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 168
probe:
  kind: commits
  mentioning: [migrate, switch to, switch from, replace, adopt, rewrite, redesign, in favo, move to, port to]
instructions: |
  Find one decision that shapes this codebase, would be costly to reverse, and that a newcomer might undo for not
  knowing why it was taken: a change of storage engine, a split into packages, a hand-written component where a
  library was the obvious choice, a platform given up. Large deletions, dependency swaps and reverts mark such moments
  in the log.

  The reasons have to come from the record. Read the commit bodies around the change, the comments that it added, and
  the fixes that preceded it, which often show the pain that forced it. An alternative counts as considered only if
  someone tried or mentioned it. A plausible motive that you made up would be repeated as fact for years, so mark any
  inference as yours, and if the record shows only what was done and never why, choose another decision or write
  nothing.

  Check that it still holds in today's code and that no design document covers it. Follow the numbering and template
  of existing records; otherwise write one page under `docs/adr/` with context, decision and consequences, the
  unwelcome ones included. Set the status to proposed, note that it was reconstructed afterwards, and date the
  decision by its commit. Name no deciders.

  Each statement of fact carries a commit id or a path. Finish with the questions that only someone who was there can
  answer.
