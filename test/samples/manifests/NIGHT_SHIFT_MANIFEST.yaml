# Tonight
task_list_id: night-2030-01-31
tasks:
  - id: greet
    title: Greet by name
    WHAT: |
      Add a name to the greeting.
      [[echo name >> greeting]]
    WHY: Café guests asked for it
    FILES: greeting, README.md
    DONE: grep -q name greeting
    NOTES: ""
    risk: Review
    deps: [Base]
  - id: base
    title: Add a greeting
    what: "[[echo hello > greeting]]"
    done: "`test -f greeting` passes"
    risk: safe
    deps: none
  - id: purge
    title: Purge the readme
    what: "[[rm README.md]]"
    done:
      - test ! -f README.md
    risk: risky
    deps: greet
  - id: 4
    title: Polish
    what: "[[touch polished]]"
    done: npm test passes
