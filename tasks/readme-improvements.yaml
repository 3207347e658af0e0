id: readme-improvements
name: README corrections
summary: Mend commands, links and claims in the README that are no longer true.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 168
applies: { code: false, files: ["{.github/,docs/,}README*"] }
probe: { kind: commits }
instructions: |
  Read the README as someone who has just cloned the project and will type exactly what it says. Check every command
  against the scripts, Makefile and `--help` that exist today, and run those that work offline. Compare the stated
  runtime version with the manifest and CI, the package name with the one that is published, the sample configuration
  with the parser, and the sample output with real output. Resolve each relative link, image and heading anchor,
  minding letter case.

  Correct what is false with the fewest words, in the author's voice and language. Add a step only when the quick
  start cannot succeed without it. If the file is generated from a template or from doc comments, edit that source.

  You cannot open external links from here, so do not guess that they are dead, and do not mistake an install that
  fails for lack of network for a wrong instruction. Keep the structure, tone and jokes. No badges, tables of
  contents, feature lists, emoji or stock sections on contributing: maintainers close such rewrites unread.

  A README that is short but true gets no change. For every edit that you do make, tell the reviewer what it claimed,
  what is the case, and the command or file that shows it.
