id: feature-flag-monitor
name: Feature flag inventory
summary: Flags that are stale, dead or always on.
category: map
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
probe:
  kind: grep
  pattern: '[Ff]eature_?([Ff]lag|[Tt]oggle|[Gg]ate|[Ee]nabled)|FEATURE_[A-Z]|[Ll]aunch[Dd]arkly|[Uu]nleash|Flipper|[Ff]lagsmith|[Gg]rowth[Bb]ook|[Ss]tatsig|useFlags?\(|flag_is_active|OpenFeature'
instructions: |
  Take stock of the switches that choose between code paths at run time. Build two lists, the flags that are defined
  and the flags that are read, allowing for keys assembled from strings and for different casing on client and server.
  The differences between the lists are your first results: a definition that nothing reads, and a read, perhaps
  misspelt, that always gets the fallback.

  For the rest, collect the default, the value in each environment file, and from `git log -S` the dates when it was
  introduced and last flipped. Decide what kind it is. A release or experiment flag should die within months, whereas
  a kill switch, a paid entitlement, a user preference and a compile-time option are meant to stay.

  Call a flag always on only if the repository fixes its value everywhere. When a remote service holds the value, you
  know just the fallback, and the verdict is "check the dashboard"; a fallback that would revive long-retired code
  during an outage of that service deserves a warning. Look at whether the losing branch would even work now.

  Produce one table of flag, kind, age, values, read sites and verdict. For each that can go, say which branch
  survives and which code and tests leave with it, removing the reads before the definition. If there is no flag
  system, or every flag is young or permanent, write no inventory.
