id: ownership-boundary
name: Ownership boundaries
summary: Ownership boundaries, from what changes together.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
probe: { kind: churn }
instructions: |
  Folders show how the code was filed; commits show how it is really divided. From the last year or two of history,
  count how often each pair of areas changes in the same commit, relative to how often each changes at all. Throw out
  merges, bots and sweeps over dozens of files, and ignore the pairs that are supposed to move together, like a source
  file and its test or a manifest and its lockfile. Fewer than five shared commits is an anecdote.

  Group the areas that cohere, and read several of the commits behind each surprising link to learn what carries it: a
  shared type, a mirrored constant, a protocol. Set apart the hub files that everybody must edit, since giving those
  to one owner creates a queue.

  If a CODEOWNERS file exists, evaluate it the way the forge does, with the last matching rule winning. Find patterns
  that match nothing, busy paths that nobody owns, and single clusters cut between owners.

  Speak of areas and roles, and do not name or assign individuals. Produce the proposed units with their path
  patterns, the fraction of past commits that would have stayed inside one unit, and the couplings to loosen, each
  with example commits. One maintainer, or a history of a few dozen commits, gives no basis for boundaries, so write
  nothing in that case.
