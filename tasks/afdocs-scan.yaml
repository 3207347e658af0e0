id: afdocs-scan
name: Docs for coding agents
summary: "How usable the docs are to coding agents: llms.txt, Markdown access, page size, stable links."
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
applies:
  code: false
  files: ["**/{docs,doc,documentation,website}/**/*.{md,mdx,rst,adoc}", "**/{llms.txt,mkdocs.yml,book.toml}"]
probe: { kind: files, files: ["**/*.{md,mdx,rst,adoc}", "**/llms*.txt"] }
instructions: |
  A coding agent reads documentation by fetching one URL, without running scripts, and often sees only the first part
  of a long page. Judge these docs by that reader. Identify the site generator and build the site if it builds
  offline, since the output is what gets fetched.

  Check whether an `llms.txt` is published at the root, whether its links resolve to real pages and whether it has
  kept up with the navigation. See if pages can be had as Markdown. Measure page sizes, treating roughly 50,000
  characters as the point where truncation becomes likely, and say what would fall beyond the cut. Look for content
  that exists only after JavaScript runs, in inactive tabs or in screenshots; for unclosed code fences; for headings
  such as "Example" repeated until anchors are ambiguous; and, in the history, for pages moved with no redirect.

  Try it for real: choose three things that a user of this project would ask, and follow links from the index to the
  answers, noting where you get stuck.

  Hosting headers and CDN rules that are not in the repository cannot be judged from here. A few Markdown files read
  straight from the forge already suit an agent, so do not ask them for an index. Each finding needs the page or
  configuration line, the measurement, and the fix in terms of this generator.
