id: why-annotator
name: Unexplained code
summary: Puzzling code, with the reason recovered from history.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
probe: { kind: churn, required: false }
instructions: |
  Hunt for lines that a competent newcomer would be tempted to simplify, and would thereby break: an odd constant, a
  sleep, a call made twice, an error ignored, a special case for one platform or customer, an order of statements that
  looks arbitrary, a standard function conspicuously avoided.

  Dig out why each is there. Plain blame tends to land on a reformatting, so use `git blame -w -C`, `git log -L` and
  `git log -S` until you reach the commit that introduced the oddity. Read its message, the test that came with it and
  its neighbours in the log. A simplification that was later reverted is the best evidence there is. Then check
  whether the reason still holds, since the runtime or library that needed the workaround may no longer be supported.

  Skip code that is merely complicated, and code whose reason is given by a nearby comment or a well-named test. Where
  the history is silent, do not supply a likely story: a wrong explanation in a comment outlives everyone who could
  correct it.

  For each spot provide the line, the commit and its relevant words, and a comment of one or two lines, ready to
  paste, that says what would go wrong without the code. If the reason has expired, recommend the removal. No
  recovered reasons, no report.
