id: code-review
name: Code review
summary: Review against the SOLID, security and code-quality checklists; fix the worst, and report the rest.
category: review
output_mode: pr
cost_tier: high
cooldown_hours: 48
references: [solid-checklist.md, security-checklist.md, code-quality-checklist.md]
reports_rest: true
probe: { kind: commits }
instructions: |
  Review the latest work as the colleague who will have to maintain it. Take the recent commits as your scope, or the
  central module if the project is new, and read the touched files whole, with their callers and tests. Work out what
  the author was trying to do before judging how.

  Make three passes with the attached checklists, in order of stakes: can it give a wrong result or lose data; can
  someone misuse it; will its structure make the next likely change hard? For every concern, try to prove yourself
  wrong by finding the guard, test or constraint that deals with it. A design complaint needs a real change, past or
  evidently coming, that the design makes costly. Whatever a formatter or linter could say is beneath this review.

  Fix the single worst problem whose remedy is small and beyond dispute, with a regression test. Do not restructure on
  the strength of a principle. Give up to five remaining points as findings, most serious first, each with
  the circumstances in which it bites and a suggested remedy.

  Anything exploitable changes the handling: mark that finding as sensitive, or your whole answer if it is the one that
  you fix, and keep the weakness out of code comments and test names. If nothing rises above a quibble, approve by
  changing nothing.
