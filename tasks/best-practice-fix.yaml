id: best-practice-fix
name: One better pattern
summary: Fix one pattern a run, from the reference that suits the repo.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 168
references:
  - file: react-patterns.md
    when: { languages: [JavaScript, TypeScript, Vue, Svelte, Astro] }
    otherwise: opinionated-patterns.md
probe: { kind: churn, required: false }
instructions: |
  Select a single pattern from the attached reference that this codebase gets wrong in a way that has a consequence.
  Skip the sections on frameworks that it does not use. The strongest case is one where the project already does the
  right thing in most places and a few stragglers remain, since the maintainers have then made the decision for you.

  Read every instance in context, together with the exception that the reference gives for the pattern. Check the
  minimum language and library versions in the manifest before you use a newer construct. If the lint configuration
  turns the matching rule off, or a guide or commit argues for the present form, the owners have spoken and the
  reference loses.

  Convert the instances within one module or feature, all in the same way, and let no second pattern ride along. Apart
  from the hazard that you are removing, callers should see no difference; pay attention to evaluation order, to which
  error surfaces first, and to public signatures. Where you can, demonstrate the hazard on the old code with a short
  script or test.

  "More modern" and "more idiomatic" are not consequences, and if those are the only arguments available, finish
  without a diff. Your description names the pattern, says what could go wrong at these very lines, and counts the
  instances that remain elsewhere.
