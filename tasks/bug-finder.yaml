id: bug-finder
name: Bug fix
summary: Find one real bug, with a test that fails before the fix and passes after.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 72
proof: failing-test
probe: { kind: churn, required: false }
instructions: |
  Find one place where the program does something that its author plainly did not intend. Bugs cluster, so read the
  latest fixes in the log and look for the same mistake in sibling code; then read the busiest files with their
  callers. Good hunting: the first and last element, zero treated as missing, an early return that skips clean-up, a
  cache key that omits an argument, copied branches with one name unchanged, numbers sorted as strings, local time
  mixed with UTC, encode and decode that do not round-trip.

  You need an authority for "wrong" other than your preference: the docs, a type, a standard, a comment, or a caller
  that relies on the other behaviour. You also need an input that a real user could supply.

  Write the test first, in the project's own framework and through the public interface. Watch it fail on an assertion
  about the behaviour; a failure from a missing import or a function that you have yet to add proves nothing. Then
  make the smallest fix at the cause, and check the other callers. The test will be run against the old code as well
  as the new, so keep it in a test file, apart from the fix.

  Do not alter an existing assertion to suit your view. With no reproduction, submit nothing. Otherwise state the
  input, the expected and the actual result, the cause, and the command that runs just this test.
