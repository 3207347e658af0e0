id: oncall-estimator
name: Likely pages
summary: What is likely to page someone, and why.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
applies: { traits: [service] }
probe: { kind: commits, required: false, mentioning: [hotfix, revert, timeout, retry, crash, leak, outage, deadlock, alert] }
instructions: |
  Tell the person about to carry the pager what will wake them. Draw on three sources: alert rules and health checks
  in the repository, the trail of hotfixes, reverts and raised timeouts in the log, and the weak points of the code
  itself.

  For the last, ask what happens when each dependency turns slow, which is worse than down. Look for calls without
  deadlines that hold a pooled connection, retries multiplied across layers, a bad message that is redelivered for
  ever, a liveness probe that depends on the database and so restarts every replica at once, a scheduled job that can
  overlap itself, and things that run out on a date or at a size: certificates, tokens, disks, 32-bit ids. Read the
  actual defaults of the client libraries before stating that a limit is missing.

  Distinguish what needs a human at night from what heals itself or can wait until morning, and note both alerts that
  would fire for nothing and failures that would fire nothing. Without incident data you cannot give pages per week,
  so rank as has happened, likely or possible, and show why.

  Write up the top five, each with its trigger, the chain of events through cited code, the symptom, and the cheapest
  change that would let the person sleep. Risks that are true of any server do not belong, and with no sign that this
  code is deployed, neither does the document.
