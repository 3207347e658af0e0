id: golden-path
name: Main journey check
summary: Follow the main user journey as documented and record where it breaks.
category: safe
output_mode: issue
cost_tier: very_high
cooldown_hours: 336
proof: experiment
applies: { traits: [docs] }
probe: { kind: commits }
instructions: |
  Be a first-time user with nothing but the getting-started page. Decide what the first real success would be, whether
  a converted file, a served page or a record saved and read back, and go for it by typing exactly what the docs say,
  in their order, in an empty folder with an empty home directory.

  Where they say to install from a registry, build the package from this checkout and use that artefact, since files
  left out of a package are a classic break that the test suite never sees. Copy code samples verbatim. After each
  step compare what appeared with what was promised; an exit code of zero with no output file is a failure.

  Resist reading the source until you are stuck. When you are, record the spot, find the smallest workaround, and
  carry on so that later steps get tested too. Repeat the failing step from a clean state to make sure that you did
  not cause it.

  Steps that need the internet, an account or a prerequisite that the docs do state are untested, and must not be
  reported as broken. For each real break give the line of the docs, a command that reproduces it, the expected and
  actual output, and whether the docs or the product should change. A journey that works as written needs no write-up.
