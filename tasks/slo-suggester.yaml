id: slo-suggester
name: Service objectives
summary: Service objectives worth setting, and how to measure them.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
applies: { traits: [service] }
probe: { kind: commits }
instructions: |
  Propose the two to four promises that this service's users would most mind seeing broken. Derive them from journeys,
  such as signing in, saving work or receiving a notification, and never from machine figures like CPU. Interactive
  paths want availability and latency; pipelines and queues want freshness.

  Define each indicator as good events over valid events, precisely enough to implement: which routes, which statuses
  count against it, what becomes of health checks, client errors and rate-limited calls, and where it is measured.
  Write the query against metrics that the code really emits, checking that a latency threshold falls on an existing
  histogram bucket. If the signal is missing, name the line where it would have to be recorded.

  You have no production data, so every target is a starting guess to be revised after a month of measuring. Anchor it
  in what the repository shows: client timeouts, schedule intervals, the number of replicas, dependencies called in
  series. Translate it into an error budget, as 99.9% over thirty days allows about 43 minutes, and ask whether one
  deploy with a restart would spend that. With little traffic, ratios are noisy and a synthetic check serves better.

  For each objective give the journey, indicator, target, window, reasoning and a burn-rate alert. Review existing
  objectives in place of duplicating them. Software that nobody operates as a service should get no proposal.
