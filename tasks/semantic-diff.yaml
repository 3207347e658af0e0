id: semantic-diff
name: Unannounced behaviour changes
summary: Behaviour that recent commits changed without saying so.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
probe: { kind: commits }
instructions: |
  Compare what recent commits say with what they do. Give most attention to those that claim to do nothing, labelled
  refactor, clean-up, typing, lint or rename, and to small hunks buried in large mechanical ones. `git show -w
  --color-moved` strips away much of the camouflage.

  Meaning slips in familiar ways: `||` becomes `??`, a comparison gains or loses its equals sign, a statement moves
  out of a `try` or across an `await`, a list becomes a set and loses its order, a default shifts, a library call
  replaces a hand-written one with other edge cases, a shared helper is adjusted for one caller and alters the rest.
  An expected value or snapshot edited in a "pure" refactoring is nearly a confession.

  For each suspicion, find an input on which parent and child differ, and run both versions, extracting the old one to
  a temporary folder. Then check that the difference survives at the current commit and that a real caller can supply
  that input.

  A change that the message, the changelog or a purpose-written test announces is not a finding, however much you
  dislike it, and neither is one that no caller can observe. Report the commit, its own description of itself, the
  input, the result before and after, and who is affected. Say whether it looks like a slip to revert or an
  improvement to document. Honest commits yield an empty report.
