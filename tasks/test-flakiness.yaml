id: test-flakiness
name: Flaky tests
summary: Tests whose result varies, shown by repeated runs.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
proof: repeated-runs
applies: { traits: [tests] }
probe:
  kind: grep
  required: false
  files: ["**/{test,tests,spec,__tests__,e2e}/**", "**/*[._]{test,spec}.*"]
  pattern: '[Ss]leep\(|setTimeout\(|waitForTimeout|[Ff]laky|Math\.random|Date\.now\(|time\.Now\(|datetime\.now\('
instructions: |
  A test is flaky when it both passes and fails on the same code, and the only evidence of that is having seen it do
  both. Run the suite once to learn its duration and what always fails here. A test that fails every time for want of
  network or a service is not flaky.

  Shortlist suspects: fixed sleeps, assertions on elapsed time, the real clock, unseeded randomness, hard-coded ports
  and paths, order taken from a map or an unsorted query, state shared between tests, retry annotations, and commits
  that merely raised a timeout. Repeat those tests twenty times or more with the runner's retries and result cache
  turned off. Vary one thing at a time: shuffled order with a recorded seed, alone against together, parallel against
  serial, another time zone.

  When one fails, narrow it down until you can say what races with what, or which earlier test leaves the state
  behind. Consider that the test may be right and the product racy, which is the more serious discovery.

  Give, for each, a narrow command that shows mixed results when repeated, the failures out of the runs, the failing
  output, the cause and a fix that removes it. A longer sleep or a retry is no fix. Suspicious code that never failed
  for you stays out of the report, even if the report is then empty.
