id: perf-regression
name: Performance regressions
summary: Recent changes likely to have slowed a hot path.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
probe: { kind: commits }
instructions: |
  Read the recent diffs for changes in how much work is done per request, per item or per start. Typical culprits are
  a query or lazy relation that moved inside a loop, a lookup that went from a map to a scan, a lost limit or index,
  parallel calls made sequential, a stream replaced by reading everything, a cache key that now never repeats, an
  accumulator copied on each pass, and a heavy import added to the start-up path.

  Establish that the path is hot by tracing it to its callers and finding what determines the size of its input.
  Quadratic work over the seven days of the week harms nobody.

  Then measure. Export the parent commit to a temporary folder and run the same small driver on both versions,
  alternating between them, at two input sizes so that the growth shows. Counts of queries, calls or allocations are
  steadier than times on a shared machine. Where running is impossible, give the operation count from the code and
  label the finding as unmeasured.

  Slowness that was always there is another task's business, and a cost knowingly paid for correctness is a decision.
  A finding identifies the commit, the line as it stands now, the figures on each side, and a way to keep the commit's
  purpose without the cost. Most weeks there is none.
