id: error-msg-improve
name: Clearer error messages
summary: Errors that name no cause or remedy, with better wording.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
probe:
  kind: grep
  pattern: 'throw |raise |Errorf\(|errors\.New\(|(bail|anyhow|panic|eprintln)!|Err\(|stderr|STDERR|console\.error|>&2|\{:error|(^|[^a-z])(die|abort|error)(\(| ["$])'
instructions: |
  Think of the mistakes that users of this project make in their first hour, such as a missing file, a misspelt
  option, a bad credential or a service that is not running, and commit them yourself. Read what comes out as somebody
  who has never seen the source. Judge the final text, after every wrapper has added its part.

  A good message says what failed, shows the offending value or its location, and tells the reader what would be
  accepted or what to do next. The worst offenders send people the wrong way, like "not found" for a permission
  problem. After those come a bare stack trace for an ordinary mistake, one message shared by several causes, and
  "invalid input" from code that knew exactly which field was invalid.

  Some vagueness is deliberate: a login failure must not reveal which half was wrong, and no message should echo a
  secret or show internals to a remote client. Assertions about impossible states are for developers. Search for tests
  and callers that match on the text, and warn where a rewording would break them.

  Present no more than eight, the most often met first, each with how to provoke it, the present output, and a
  replacement in the project's tone that uses only values in scope at that line. Messages that already lead to the fix
  should be passed over, even if that is all of them.
