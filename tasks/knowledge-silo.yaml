id: knowledge-silo
name: Knowledge silos
summary: Busy, undocumented areas that one person knows.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
builtin: knowledge-silo
names_people: true
product: document
instructions: |
  Find the code where three risks meet: it changes often, one person makes nearly all of those changes, and little is
  written down. Any one of these alone is normal. Together they mean that work stops when that person takes a holiday.

  Call an area busy when its source had at least three commits in the past year, and a silo when one person did four
  fifths of the work there, with recent commits counting for more. Tests and examples are not silos, and neither is
  stable code that nobody has needed to touch. Look for a page of documentation inside the folder or named after it; a
  changelog explains nothing to a newcomer and does not count.

  List the undocumented silos first, the busiest at the top. For each, name the person, whoever comes second, and the
  file that changes most, since a written explanation pays back soonest there. End with the single step that would
  help most. When every busy area is shared, there is no report to write.
