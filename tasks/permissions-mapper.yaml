id: permissions-mapper
name: Permission map
summary: Who can do what, and where it is checked.
category: map
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
sensitive: true
probe:
  kind: grep
  pattern: '[Aa]uthori[sz]e[ (!]|[Aa]uthenticate[(_!]|[Ii]s_?[Aa]uthenticated|[Aa]uth_?[Mm]iddleware|jwt\.(verify|decode|Parse)|[Ii]s_?[Aa]dmin|[Hh]as_?([Rr]ole|[Pp]ermission)|login_required|current_user|getCurrentUser|req\.user|[Rr]equire_?[Aa]uth|getServerSession|CREATE POLICY|create policy'
instructions: |
  Set down who can do what in this system, according to the code. Enumerate the actors, remembering the anonymous
  visitor, the suspended account, the member of another tenant, the API key and the background worker. Enumerate the
  operations from the router's own table if the framework can print it, and add the side doors: GraphQL resolvers,
  socket messages, server actions, exports, file downloads and admin consoles.

  For each operation answer three separate questions, each with the line that decides it. Is the caller identified?
  Does their role allow this kind of act? Is this particular record theirs? Follow middleware in the order that it is
  mounted, inherited filters and their exemptions, and row-level policies in the database. A hidden button is not a
  check. Record how roles are granted, who can change them, and how soon a revocation takes effect.

  Present a matrix of operations against actors, grouping rows that share one rule, and write "not determined"
  wherever you could not tell or a gateway outside the repository may decide. After it, list the irregularities, such
  as a route that lacks the guard its siblings have or a permission that is defined and never consulted, and say which
  you confirmed with a local test client.

  Do not propose a new access model. Software that only presents credentials to others, and grants nothing itself, has
  no such map.
