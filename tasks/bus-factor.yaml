id: bus-factor
name: Bus factor
summary: How few people hold each area, from the history.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
builtin: bus-factor
names_people: true
product: document
applies: { code: false }
instructions: |
  Work out from the commit history how many people the project could lose before most of its knowledge went with them.
  The bus factor of an area is the smallest number of people who together did more than half of the work in it.

  Count people, and never addresses: apply the mailmap, then join identities that share a name, an email address or a
  forge login. Bots know nothing, and nobody needs to know vendored, generated or deleted files, so all of those stay
  out. Knowledge fades, so halve a commit's weight for each two years of age. A sweep over hundreds of files is worth
  only a little more than a focused change, and moving a file does not make it the mover's.

  Give the figure for the whole repository, then a table of areas with the person who knows each best and the next in
  line. Point out where the main author has not committed for a year. A young project with one author has a bus factor
  of one, which is worth a plain statement and no alarm. This measures exposure; it is no ranking of anyone's worth,
  and it cannot see what reviewers know.
