id: metrics-coverage
name: Metrics coverage
summary: Critical paths with no metric.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
applies: { traits: [service] }
probe:
  kind: grep
  required: false
  pattern: '[Pp]rometheus|prom-client|[Ss]tats[Dd]|opentelemetry|micrometer|dd-?trace|Histogram|metrics\.'
instructions: |
  List what this service must do for its users, and for each item ask whether a graph would move if it stopped.
  Inventory the existing metrics first, including those that come free from framework middleware, an agent or a
  sidecar in the deployment files, so that you do not ask for what is there.

  Request handlers need rate, errors and duration. The blind spots usually lie elsewhere: queues need the age of the
  oldest item, scheduled jobs the time of last success, pools their saturation, outbound calls their failures by
  dependency. Look for failures that travel inside a 200 response. Check also that existing instruments work, since a
  counter that is declared and never incremented, a timer skipped on the error path, buckets that end below the
  timeout, or an alert on a renamed series all give false comfort.

  Do not propose a metric for every function, or any label with unbounded values. For a deployed service with no
  metrics at all, make a single finding with the first three to add; for a sample app or a library, make none.

  Each finding names the outage that would go unseen, the line where the measurement belongs, and the metric's name,
  type, unit and labels in the project's own style, together with the condition on which someone should act.
