id: docs-backfill
name: Missing API docs
summary: Document public interfaces that have no docs.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 168
probe: { kind: churn, required: false }
instructions: |
  Choose one module whose public interface other people must call and which tells them too little. Public means
  reachable from the package's entry point, its command line or its HTTP routes; prefer what has the most callers and
  the least obvious contract.

  Write what the signature cannot say: units and ranges, what comes back for empty or missing input, which errors are
  raised and when, whether an argument is mutated, who closes a resource, whether a call blocks or is safe to repeat.
  Get each of these facts from the implementation and its tests. If you add an example, run it and paste the real
  result.

  Match the convention of the documented neighbours, be it JSDoc, Google or NumPy docstrings, rustdoc or Go comments,
  and run the doc build or doctests where they exist. Mind the frameworks that turn docstrings into help text or API
  schemas, since users will read those words.

  A comment that restates the name, such as "Gets the user", is worse than none, so skip trivial accessors, private
  helpers and overrides that inherit their docs. Change no executable line. Where the behaviour looks like a bug, do
  not enshrine it as the contract; mention it in your summary. An interface that already explains itself needs no
  change. Say which symbols you documented and how you checked the less obvious claims.
