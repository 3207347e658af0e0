id: historical-context
name: History of an area
summary: How a central area came to be as it is.
category: map
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
probe: { kind: churn }
instructions: |
  Pick one central area whose present shape would puzzle a newcomer, and explain it by its past. Read its whole log
  oldest first, following renames and including the files that were deleted, and open the code at a few widely spaced
  tags to see what it looked like in each period.

  Out of all those commits, find the four to seven turning points: the original design and what it assumed, the
  requirement that broke the assumption, the rewrite, the attempt that was rolled back, the migration that never
  finished. For each, tell what the problem was, what was done, and which trace of it remains in today's code. A list
  of commits in date order is not a history.

  Keep apart what the authors said, which you should quote, and what you deduce from the diffs. Where a squash or an
  import cuts the record off, say that it does. Write about the code and leave personalities out, and remember that a
  choice which looks poor now may have been the only one then.

  End with the practical lessons: which oddities still bear weight, which are leftovers that could go, and which
  tempting idea has been tried already. Keep it to a five-minute read, with a commit id and date on every event. An
  area that was written once and barely changed has no story, and you should not stretch one out of it.
