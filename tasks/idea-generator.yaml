id: idea-generator
name: Improvement ideas
summary: A few improvements grounded in the code and its issues.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
probe: { kind: commits }
instructions: |
  Suggest up to three things that the maintainer would be pleased to have thought of. Learn first what the project is
  for and what it has declined to be: read its stated non-goals, and look in the log for features that were removed.

  Good ideas come from evidence of friction or of something nearly built. The docs walk through a five-step
  workaround. Every example starts with the same boilerplate. There is an import with no export, or a destructive
  command with no preview. An internal function already computes something that users would want to see. Any issues
  quoted in this prompt show what people ask for; do not imagine demand beyond them. Use the product for a few minutes
  yourself if it runs.

  Search the options and docs to be certain that the thing does not exist under another name and is not already
  planned. Then apply a test: could this suggestion be pasted into another repository unchanged? More tests, a plugin
  system, a dark mode and an AI assistant all fail it.

  For each idea, give who is helped, the evidence with its location, a sketch of the usage, the existing code that it
  would build on, the smallest useful version, and the best argument against it. One strong idea beats three fair
  ones, and none beats one that is weak.
