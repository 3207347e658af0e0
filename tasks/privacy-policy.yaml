id: privacy-policy
name: Privacy policy check
summary: Code that contradicts the stated privacy policy.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
sensitive: true
probe:
  kind: grep
  files: ["**/*{privacy,telemetry,datenschutz}*", "**/*{privacy,legal}*/**", "README*", "docs/**/*.{md,mdx,rst}"]
  pattern: '[Pp]rivacy ([Pp]olicy|[Nn]otice|[Ss]tatement)|^#+ (Privacy|Telemetry)|[Nn]o (telemetry|tracking)|(not|never) (collect|track|sell|share) (you|any|personal|user)|[Ww]e collect|Datenschutz'
instructions: |
  Find what the project has promised its users about their data, in a policy page, a telemetry notice, a store
  manifest or a sentence of the README. Break the text into claims that code could falsify: what is collected, who
  receives it, how long it is kept, what needs consent, what deletion removes, what "anonymous" covers. If the policy
  is only a link to somewhere you cannot read, stop there.

  Test each claim against the default production configuration. List every outside host that the client and server
  contact, fonts and crash reporters included, and compare it with the named recipients. See whether trackers start
  before the consent check, whether the opt-out reaches every sender, whether a stable device id or a home directory
  path rides along in "anonymous" events, whether a stated retention period has a job that enforces it, and whether
  deleting an account does more than set a flag.

  Read the policy's wording fairly: "service providers" may well cover a vendor that it does not name. Retention and
  contracts may be handled outside the repository, so absence of code is a question to ask and no contradiction. Offer
  no opinion on what any law requires.

  Set the promise, quoted exactly, beside the code that breaks it, and give both ways out, the change to the code and
  the change to the text. Promises that are kept need no mention.
