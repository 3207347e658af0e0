id: service-advisor
name: Service extraction advice
summary: Whether a part should become its own service, with the trade-offs.
category: options
output_mode: issue
cost_tier: high
cooldown_hours: 168
product: document
applies: { traits: [service] }
probe: { kind: churn }
instructions: |
  Advise on whether any part of this system would be better off deployed on its own. The burden of proof lies with the
  split, which turns function calls into network calls that fail, and one transaction into two that can disagree.

  Look for a force that a module boundary cannot answer: a workload with very different needs for memory, hardware or
  scale; a crash or a risky input that must be isolated; a separate group of people held up by a shared release. Size
  and untidiness are not such forces. For the strongest candidate, measure the seam. Count the imports in each
  direction, the tables that both sides write, the joins and transactions that cross, the calls made per request, and
  the share of its commits that also touch the rest.

  Weigh three options: leave it, enforce a boundary inside the process or run the same code as a separate worker, and
  extract it. Include the running costs of another pipeline, on-call surface and versioned contract, set against the
  number of active contributors. If the system is already several services that always ship together, merging may be
  the advice.

  Lead with your recommendation, then the counts behind it, the first reversible step, and the observation that would
  change your mind. Where no part is under any such pressure, the question does not arise and needs no document.
