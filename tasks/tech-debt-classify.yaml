id: tech-debt-classify
name: Technical debt ranking
summary: Debt, ranked by cost and by how often the code changes.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
probe: { kind: churn, required: false }
instructions: |
  Debt is code that makes present work slower or riskier, and its interest is paid only when somebody touches it. So
  begin with the files that change most, and read the commits that changed them. An ugly module that has sat untouched
  for three years costs nothing.

  Look for payments in the history: fixes that keep returning to one function, a small feature that needed edits in
  eight places, a migration left half done so that both ways must be maintained, a workaround that each new caller
  copies, a pinned dependency that blocks others. Discount churn that is natural, as in route tables, translations and
  version files. In a repository too young to have such a record, rely on what the very next feature would have to
  work around, and say that this is a forecast.

  Classify each item as design, duplication, tests, dependencies or tooling. Give its interest in things you counted,
  such as commits and repeat fixes, and its principal as the files to be changed and the risk of changing them. Invent
  no hours or scores.

  Rank at most six by interest against principal. Each needs a first step that could be merged alone within a day;
  "rewrite it" is not one. Length, age and unfashionable style are not debt by themselves, and a codebase that pays no
  visible interest gets no list.
