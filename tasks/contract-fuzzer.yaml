id: contract-fuzzer
name: Interface fuzzing
summary: Feed generated input to the repo's own interfaces, inside the sandbox.
category: safe
output_mode: issue
cost_tier: very_high
cooldown_hours: 336
proof: experiment
sensitive: true
probe: { kind: churn, required: false }
instructions: |
  Select one or two of this repository's own entry points that accept structured input from outside: a parser, a
  decoder, a request handler, a configuration loader. Call them in process where possible, or through a server that
  you start yourself on loopback. Nothing else is a target. Keep any code that deletes files or runs commands confined
  to a temporary folder.

  Decide what counts as failure before generating anything. Useful oracles are an exception of a type that the
  interface does not document, a 500, a response that violates its own schema, a value that does not survive encode
  and decode, and time or memory far out of proportion to the input. A clean rejection is a pass.

  Random bytes rarely get past the first check. Start from valid samples in the tests and mutate them with the grammar
  in mind: drop, repeat and retype fields, nest deeply, truncate, push lengths and numbers to their limits. Use an
  installed fuzzing library or a small seeded generator, with a time limit on each case, and watch what share of
  inputs gets beyond validation.

  Shrink every failure to its minimum, replay it in a fresh process, and merge those with one root cause. Discard any
  that break a documented precondition. Give the input, a command that replays it, the contract violated and the line
  at fault, plus the seed and number of cases. A run that broke nothing has no findings.
