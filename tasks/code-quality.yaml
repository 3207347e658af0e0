id: code-quality
name: Code quality
summary: One targeted fix of error handling or types.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 48
references: [code-quality-checklist.md]
probe: { kind: churn, required: false }
instructions: |
  Make one repair to error handling or types that prevents a failure you can describe. Begin at the edges of the
  program, where it parses input, reads files, calls the network or starts processes, and prefer files that change
  often.

  The best candidates hide a fault from the person who must deal with it: a catch that returns a default so that a
  failed read looks like an empty result, an error rethrown without its cause, a promise that nobody awaits, a handle
  left open on the error path, a cast or non-null assertion over data from outside, an optional value that the type
  calls certain.

  Trace the candidate to a real caller and name the input or event that triggers it. If the callers already exclude
  the case, a guard would be clutter, so move on. Read the blame too, because best-effort clean-up and telemetry
  swallow errors deliberately. Follow the way that this codebase already reports errors, and keep the exception types
  and return shapes that callers depend on. Where there is a test suite, add a case that drives the failing path.

  Renames, reordering, new abstractions and annotations added for their own sake are not this task. If you cannot
  finish the sentence "before this change, when X happened, the user got Y", leave the code as it is. If you can, open
  your summary with it.
