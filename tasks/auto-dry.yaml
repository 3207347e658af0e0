id: auto-dry
name: Duplicated logic
summary: Merge one piece of truly duplicated logic.
category: pr
output_mode: pr
cost_tier: high
cooldown_hours: 168
probe: { kind: churn, required: false }
instructions: |
  Look for one rule that is written down in two or more places and must always change in all of them at once: a
  validation, a price calculation, a retry policy, the mapping of one record to another. Similar shape is not enough.
  The best evidence is in the history, where one commit had to edit every copy, or where a fix reached one copy and
  missed the rest.

  Diff the copies line by line before you merge anything. Each difference is either a parameter, a deliberate
  distinction or a latent bug, and you must know which. If a helper for this already exists, call it. Otherwise put
  the shared function in the nearest module that all the callers already depend on, under a name from the domain, and
  never in a new `utils` file.

  Walk away when the merged version needs a mode flag, when it would couple separately deployed packages or create an
  import cycle, or when it is no shorter than the copies together. Repetition in tests, migrations, examples and
  frozen API versions is there on purpose.

  Every call site must behave as before, error messages and order of effects included; run the tests that cover each,
  and add one first for a site that has none. List the former copies, the evidence that they are one rule, and how you
  treated each difference. Two blocks that merely look alike are a reason to stop with no change.
