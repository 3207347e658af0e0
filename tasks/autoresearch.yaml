id: autoresearch
name: Metric search
summary: Given a metric command, try changes one by one and keep only improvements.
category: pr
output_mode: pr
cost_tier: very_high
cooldown_hours: 336
proof: faster
applies:
  files:
    - "autoresearch.*"
    - "**/{bench,benches,benchmark,benchmarks}/**"
    - "**/{bench*,*[._]bench*}.{js,mjs,ts,py,go,rs,sh,rb}"
instructions: |
  This is a series of experiments against one number. Take the metric command from an `autoresearch` file at the top
  of the repository if there is one, along with any limits it sets; otherwise use the project's own benchmark of its
  central operation. Do not invent a metric. Run it five times untouched to learn how much it wanders, and give up if
  that is more than any gain you could hope for.

  Then loop: profile, state one hypothesis, make the one change that tests it, run the tests, measure. Keep the change
  if it beats the best result so far by more than the wander, and revert it completely otherwise. Try better
  algorithms and avoided work before fiddling with constants. Measure the baseline again now and then, since the
  machine drifts. After five failures in a row, stop.

  The benchmark, its inputs and the tests are the ruler and may not be edited. Recognising the benchmark's input,
  remembering answers between iterations or lowering precision are ways of bending it. Check the winner on an input of
  another size and shape, and take out each kept change in turn to see that it still earns its place. A percent or two
  does not pay for obscure code.

  Hand over the command and a log of every experiment with its hypothesis, measurement and fate. The failures save the
  next person a night, but if all of them failed, leave the tree as you found it.
