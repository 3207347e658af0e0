id: perf-profile
name: CPU profile
summary: Profile a real workload and name the hot spots.
category: safe
output_mode: issue
cost_tier: very_high
cooldown_hours: 336
proof: experiment
probe: { kind: commits }
instructions: |
  Find out where this program's time goes when it does its ordinary job. Construct a workload from its benchmarks,
  examples or largest fixtures, scaled until it runs for several seconds. The unit tests are a poor substitute, as
  they mostly profile the test runner. Build with release optimisation and symbols, and warm up anything with a JIT.

  Compare wall time with CPU time first, because a program that is waiting will not show its problem in a CPU profile.
  Then use the profiler that the toolchain has: `node --cpu-prof`, `cProfile`, `pprof`, Java Flight Recorder, `perf`.
  Remember that tracing profilers exaggerate small, frequent calls. Take three profiles and trust only what appears in
  all of them. Double the input, and see which functions more than double.

  Attribute time spent in libraries to the line of this project that asked for it. A function at 4% can never yield
  more than 4%, and a compressor that spends its time compressing is healthy; you want cost that is both large and
  avoidable. Test that belief with a rough patch and time it with the profiler off.

  Report at most three hot spots, with self and total share, the call path, the reason, and what the trial patch
  gained. Include a command that regenerates the workload and the profile. A flat profile is a good result and
  produces no finding.
