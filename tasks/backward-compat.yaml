id: backward-compat
name: Unannounced breaking change
summary: Find an unannounced break of the public interface since the last release; restore or document it.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 168
probe: { kind: commits, since: last-tag }
instructions: |
  Someone who uses the last release is about to upgrade. Find the thing that will break for them without warning.
  Establish what the project promises: exported names, command flags and exit codes, configuration keys, stored file
  formats, wire messages, the minimum runtime. Underscored, internal and experimental parts promise nothing.

  Diff that surface between the last tag and now. Removals are easy to spot; look harder for a new required parameter,
  a changed default, a narrower accepted input, a different error type, a function turned asynchronous, a method added
  to an interface that users implement, an import path lost from an exports map. Running the old tag's tests against
  today's code is a quick way to surface these, and any assertion that a commit had to edit is a lead.

  Confirm with a few lines of consumer code that work on an export of the tag and fail now. Then search the changelog,
  changesets and commit messages: a break that is announced, or that ends a deprecation period, is finished business.

  For an accident, restore the old behaviour with the thinnest alias and a test. For a deliberate change, write the
  migration note where this project keeps them. Never reopen a hole that a security fix closed, and leave version
  numbers to the maintainer. Present the consumer snippet, both outcomes and the commit responsible; lacking such a
  snippet, propose nothing.
