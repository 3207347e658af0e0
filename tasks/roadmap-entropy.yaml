id: roadmap-entropy
name: Roadmap drift
summary: Drift between the roadmap and the work done.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
applies: { code: false }
probe:
  kind: grep
  files: ["**/*{roadmap,milestones,backlog}*", "{docs/,}{TODO,PLAN}*", "README*"]
  pattern: '^#+ .*(Road ?[Mm]ap|ROADMAP|Planned|Future [Ww]ork|Milestone|TODO|Backlog)|^[[:space:]]*[-*] \[ \]|^(Roadmap|ROADMAP|TODO)'
instructions: |
  People decide whether to adopt a project, and what to contribute, by its roadmap. Find out how far this one can be
  believed. Use blame to date each item, then look for it in the code and the log under its own words and their likely
  synonyms.

  Sort the items into shipped but still listed as future, ticked but absent or since removed, begun and then stalled,
  past a date that the roadmap itself set, and overtaken by a later design. Shipped means that a user can reach it, so
  a stub or a disabled flag does not qualify. Then look from the other side: group the last few months of commits by
  theme, and note any large effort that the roadmap never mentions.

  Maintenance and bug fixing need no place on a roadmap, an undated wish cannot be late, and work may be under way on
  branches that you do not have. Pass no judgement on pace or people. If the real plan lives in an external tracker,
  or the checklist you found is a template for something else, there is nothing to compare.

  Quote each misleading line with the commits or files that show its true state, and propose the edit: tick, redate,
  remove or add. Put first the items that could make a reader wait for something that exists or rely on something that
  does not.
