id: visibility-instrument
name: Instrument a blind path
summary: Add logs, metrics or traces to one blind path, with libraries already there.
category: map
output_mode: pr
cost_tier: high
cooldown_hours: 168
probe:
  kind: grep
  pattern: '[Ll]ogger(\.|\(|->)|logging\.[a-zA-Z]+\(|slog\.|(^|[^[:alpha:]])(log|LOG|tracing)(\.|::)([Ii]nfo|[Ww]arn|[Ee]rror|[Dd]ebug|Print)|opentelemetry|prometheus|statsd'
instructions: |
  Imagine being told "it did not work last night" about this program, and find the path where its present output could
  not tell you what happened. Typical ones are a background job, a queue consumer, a webhook, a retry that finally
  gives up, or a fallback that quietly takes over. Check first that middleware or automatic instrumentation does not
  already cover it.

  Write down the question that an operator would ask, then add the least that answers it: usually one event at the end
  of the operation with its outcome, duration and the id needed to correlate it. Copy a well-instrumented neighbour
  for logger, field names, levels and metric prefixes. If the project has no facility of that kind, it is not your
  place to introduce one.

  Record identifiers and never bodies, tokens, addresses or whole objects. Metric labels must come from a small fixed
  set, so no user ids or raw URLs. Emit nothing per item in a hot loop, end spans on the error path too, and keep a
  command-line tool's standard output clean. The instrumented code has to return and throw exactly what it did before.

  Drive the path once to success and once to failure, and paste what was emitted, along with the question it answers
  and the expected volume. A codebase whose important paths can all be followed already needs nothing from this task.
