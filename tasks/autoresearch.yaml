id: autoresearch
name: Metric search
summary: Given a metric command, try changes one by one and keep only improvements.
category: pr
output_mode: pr
cost_tier: very_high
cooldown_hours: 336
proof: faster
trials: 8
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

  Each turn is one experiment: profile, state one hypothesis, and make the one change that tests it. The program runs
  the tests and the metric, keeps the change if it beats the best result so far by more than the wander, and reverts it
  otherwise. Try better algorithms and avoided work before fiddling with constants, and learn from the trials that
  failed.

  The benchmark, its inputs and the tests are the ruler and may not be edited. Recognising the benchmark's input,
  remembering answers between iterations or lowering precision are ways of bending it. Check your change on an input
  of another size and shape. A percent or two does not pay for obscure code.

  Give the same command every turn, and a summary that states the hypothesis. The log of trials goes into the pull
  request, where the failures save the next person a night. With no idea worth testing, leave the tree as you found it.
