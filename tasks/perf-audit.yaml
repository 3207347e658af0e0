id: perf-audit
name: Measured speed-up
summary: One measured speed-up of a web app or service.
category: pr
output_mode: pr
cost_tier: high
cooldown_hours: 168
proof: faster
applies: { traits: [service, interface] }
probe: { kind: churn, required: false }
instructions: |
  Pick a request or screen that users hit constantly, and get it running here with a believable amount of data. Ten
  rows hide every problem that ten thousand reveal. Profile it, or count its queries, before forming an opinion.

  The wins that matter are usually structural: a query per row, independent calls awaited one after another, a whole
  table loaded to count or filter it, a linear search inside a loop, a client or template rebuilt on every request,
  synchronous file or crypto work on the event loop, a long list re-rendered on each keystroke. Fix the largest one
  that a small diff can reach.

  Results must be identical, ordering and errors included. Avoid new caches, which trade a slow answer for a stale one
  and can leak between users. Put a bound on any concurrency that you introduce. Never weaken password hashing,
  validation or access checks for speed, and do not manufacture a gain by adding sleeps to a fake backend.

  Supply a command that exercises the real code path, runs unchanged on the old and the new tree, and spends most of
  its time in that path and little in start-up. Report the data size, the timings with their variation, and why the
  change helps. If the path cannot be run offline, or the difference would not be felt by anyone, offer no patch.
