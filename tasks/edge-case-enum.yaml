id: edge-case-enum
name: Unhandled edge cases
summary: Inputs and states that a core function does not handle.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
probe: { kind: churn, required: false }
instructions: |
  Choose one function that the project stands on and that takes input it does not control: a parser, a calculation, a
  state transition, a merge. Go deep on that one. Write out what it assumes about each argument and about the world,
  then break the assumptions one by one.

  Let the types suggest the cases. For text: empty, only spaces, the delimiter itself, CRLF, a byte-order mark,
  combining characters. For numbers: zero, negative, the limit and its neighbours, NaN, overflow. For collections:
  none, one, duplicates, ties, cycles. For time: month ends, the repeated hour in autumn, equal start and end. For
  state: called twice, called out of order, interrupted halfway, two callers at once. Then combine pairs, where the
  surprises tend to live.

  Run every case from a scratch script and record what really happens. Discard those that the callers or the type
  system make impossible, and those that are refused with a clear error, which is handling. A silently wrong answer
  outranks a hang, and a hang outranks a crash.

  Each finding has the literal input, the observed result, how a user would come to supply it, and the line whose
  assumption fails. Recommend a behaviour, or lay out the choice when two are defensible. If the function survives,
  try one more, and then accept that there is nothing to list.
