id: repo-topology
name: Module map
summary: Modules and their dependencies, as a Mermaid diagram.
category: map
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
probe: { kind: commits }
instructions: |
  Draw the map that you would want on your first day in this codebase. Derive it from the imports, using `go list`,
  `cargo metadata`, the workspace manifests or a short script, with path aliases and re-exports resolved. Folder names
  and existing architecture pages are claims to check against it.

  Choose a level that gives between five and fifteen nodes, folding the rest into their parents. Leave out tests,
  examples and third-party packages. A utility module that everything imports should be mentioned in words, as its
  arrows would bury the others. Distinguish type-only imports, and links made at run time through HTTP, queues or
  subprocesses, from ordinary ones.

  Write a Mermaid `flowchart` in which an arrow means "depends on", with plain identifiers and quoted labels so that
  it renders. Every arrow must correspond to a line that you can cite. Under it, put a table with each module's path,
  its job in a sentence and the file to read first, and then trace one typical request or command from entry point to
  result.

  Close with what the graph reveals: cycles, with the import that closes each, lower layers that reach upward, and
  departures from the documented design. Describe, and do not redesign. A project of three or four files, or one whose
  own diagram is accurate, can do without this map.
