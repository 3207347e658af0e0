id: security-footgun
name: Security footguns
summary: Insecure patterns that an attacker can reach.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
sensitive: true
references: [security-checklist.md]
probe:
  kind: grep
  required: false
  pattern: 'eval\(|shell ?= ?True|shell: true|execSync\(|os\.system|pickle\.load|yaml\.load\(|[iI]nnerHTML|verify ?= ?False|InsecureSkipVerify|rejectUnauthorized|unserialize\(|html_safe'
instructions: |
  First decide who the attacker is for this project: an anonymous client, another tenant, the author of a file that it
  parses, the author of a pull request that its CI runs. A command-line tool that executes its own user's
  configuration has crossed no boundary.

  List the places where that party's data enters, and follow it to where it gains power: a query, a shell, a file
  path, a template, a deserialiser, an outgoing URL, a redirect. Then check the things that a search cannot find
  because they are absent, above all a handler that loads a record by id without asking whose it is.

  A dangerous function is only a lead. It becomes a finding when you can name the source, each hop and the sink, and
  have read the middleware, validators and framework defaults in between. Where it is cheap, call the function locally
  with a harmless marker to show that the marker arrives. Never try a credential that you come across, and never copy
  its value into your answer.

  Leave out fixtures, development-only settings, weak hashes used as cache keys, and general hardening advice. Set
  severity by the access needed and the harm done, reserving critical for code execution or bulk data access without a
  login. For each finding give the path of the data, the preconditions and the smallest safe replacement. No reachable
  weakness means an empty list.
