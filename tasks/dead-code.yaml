id: dead-code
name: Dead code removal
summary: Remove code shown to be unreachable.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 72
references: [removal-plan.md]
instructions: |
  Delete only what you can prove that nothing reaches. Start from the real entry points, which are the manifest's
  binaries and exports, routes, scheduled jobs and build scripts, and let the compiler or an installed tool such as
  knip, vulture or staticcheck suggest candidates. Their output is a list of suspects, no more.

  For each suspect search the whole tree for the bare name, in templates, configuration, CI and docs as well as
  source. Then rule out the ways of being called without being named: reflection, a name assembled from strings,
  file-based routing, decorators and dependency injection, serialisation hooks, another platform's build tags or an
  optional feature. Find the commit that removed the last caller. Code that was added in recent weeks and has no
  caller yet is probably somebody's work in progress.

  Anything that a published library exports is alive, however unused it looks from inside. So are migrations and
  readers of old data formats. A helper that only its own test calls is a fair target, but if removing it means
  deleting tests, just mention it.

  Take out one connected group, with the imports and private helpers that it orphans, and tidy nothing else. Build
  every configuration that you can. For each symbol give the searches that came back empty and the commit that
  stranded it. Doubt about a symbol keeps it, even if that leaves you with nothing to remove.
