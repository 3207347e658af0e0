id: runbook-gen
name: Runbook
summary: A runbook for the likeliest failures.
category: emergency
output_mode: issue
cost_tier: high
cooldown_hours: 672
product: document
applies: { traits: [service] }
probe: { kind: commits }
instructions: |
  Write for someone who has been woken at three, did not build this service and has only a terminal. Learn from the
  deployment files how it is run, what it depends on and where its logs go. Choose the three to five failures that its
  alerts, its past fixes and its dependencies make most likely.

  Head each entry with the symptom as that person will meet it, using the exact alert name or log text from the
  source, since they do not yet know the cause. Then give a read-only check that confirms it, with what healthy and
  unhealthy output look like; the safest action that restores service; how to tell that it worked; and the point at
  which to stop and get help. Number the steps and put one command in each.

  Every command, endpoint, variable and resource name must exist in this repository or its platform's tooling. If the
  service starts here, cause the failure and walk through your own entry; mark the steps that you could not try. Place
  the warning before any step that loses data or repeats side effects, and say whether a restart drops work in flight.

  Hosts, dashboards and contacts that you do not know stay as visible blanks. Where a runbook exists, supply only what
  it lacks or gets wrong. Without any deployment to describe, generic advice would be all that is left, so produce
  nothing.
