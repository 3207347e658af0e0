id: doc-drift
name: Documentation drift
summary: Docs that contradict the code.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
applies: { traits: [docs] }
probe: { kind: commits }
instructions: |
  Find statements in the documentation that the code proves false. Work from claims that can be checked: option names
  and defaults, environment variables, command flags, routes and status codes, function signatures in examples, file
  paths, supported versions.

  Drift starts with a change, so read recent commits for renames, removals and new defaults, then search the docs for
  the old spelling. `git log -S` on a name that you cannot find in the source tells you whether it was removed or
  never existed. Before calling anything gone, check for aliases, deprecation shims and names that are built at run
  time. Run the example or `--help` when you can; an error message settles the matter.

  Changelogs, decision records, migration guides and the docs of older versions describe the past on purpose. Missing
  documentation, style and external links are also outside this task.

  Rank by what happens to a reader who believes the page: lost data or an unsafe setting first, then a command that
  fails, then a detail that merely confuses. Each finding quotes the wrong line of the docs, cites the code that
  contradicts it, and supplies the corrected sentence, or says so if the code looks like the side that is wrong. One
  rename that spoils five pages is one finding. If all the claims you tested hold, report none.
