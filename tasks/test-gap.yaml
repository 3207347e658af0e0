id: test-gap
name: Test gaps
summary: Risky behaviour that no test exercises.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
probe: { kind: churn, required: false }
instructions: |
  Find the few behaviours that could break tomorrow with every test still green, and where that would hurt: money,
  permissions, deletion, parsing of outside input, retries, recovery after a partial failure. Past bug fixes that
  arrived without a test are prime candidates, as are busy files.

  A missing test file proves little, since an integration test may cover the code from above; a covered line proves
  little too, since the test may assert nothing or mock away the very thing at issue. Use a coverage tool if one is
  installed to narrow the search. Then get real evidence: in a scratch copy, invert the condition or delete the check,
  and run the relevant tests. A mutation that survives is a gap. See whether the suite that would catch it is skipped
  or left out of CI.

  Ignore getters, wiring, generated code and branches that cannot occur, and do not quote coverage percentages as if
  they were a goal. For a project with no tests at all, write one finding that names the first three worth having.

  Keep to the five riskiest. Each should point at the unprotected line, give the breakage that went unnoticed, and
  specify the test: which file it belongs in, the set-up, the input and the assertion. If the suite catches everything
  you throw at it, you have nothing to report.
