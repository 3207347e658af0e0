id: allocation-profile
name: Memory profile
summary: Profile memory and name the heaviest allocations.
category: safe
output_mode: issue
cost_tier: very_high
cooldown_hours: 336
proof: experiment
probe: { kind: commits }
instructions: |
  Memory goes wrong in three different ways, and each needs its own measurement: a peak that is too high, a heap that
  never stops growing, and churn that keeps the collector busy. Choose a realistic operation, and note the footprint
  of the idle process so that you can subtract it.

  For the peak, run at three input sizes and record the maximum resident size; something advertised as streaming
  should stay level. For growth, repeat the operation hundreds of times, force a collection between batches, and diff
  the heap after warm-up against the heap at the end. For churn, sample allocations by call site. `tracemalloc`, `node
  --heap-prof`, Go's `-memprofile` with its `alloc_space` and `inuse_space` views, and heaptrack or massif all serve,
  where installed.

  Resident size that stays high is not a leak, since allocators keep freed pages, and neither is a cache that levels
  off at its bound. Make sure that your own harness is not what holds the results. To claim a leak, name the chain of
  references that keeps the objects alive, such as a listener never removed or a small slice pinning a large buffer.

  Each finding gives the allocating line, bytes per operation or per unit of input, the size at which this would
  become a problem, the remedy, and a command that prints those figures. Modest, stable usage is not worth an issue.
