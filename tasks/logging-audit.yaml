id: logging-audit
name: Logging audit
summary: Failures that leave no log, and logs that mislead.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
probe:
  kind: grep
  pattern: '[Ll]ogger(\.|\(|->)|logging\.[a-zA-Z]+\(|slog\.|console\.(error|warn)|(^|[^[:alpha:]])(log|LOG|tracing)(\.|::)([Ii]nfo|[Ww]arn|[Ee]rror|[Dd]ebug|Print|Fatal)|(warn|error)!\('
instructions: |
  Take the operations that matter most, make each one fail in your head, and ask what the log would show at the level
  that production uses. Follow the error all the way up before you call it silent, because a top-level handler may
  record it; an error returned to the caller of a library needs no log at all.

  Two kinds of fault are wanted. One is silence: a swallowed exception, a dropped message, an exhausted retry, a
  background task whose failure nobody collects. The other is a log that lies: "saved" written before the commit, a
  message pasted from another function, the wrong variable, an error object that serialises to `{}`, a lost stack
  trace, an outage at debug level, a user's typo at error level, one failure logged at four layers so that it looks
  like four. Logger argument order differs between libraries, so run a doubtful call and look at what comes out.

  Wording, capitalisation and the choice of library are not findings. If you see secrets or personal data being
  logged, mark the answer sensitive.

  Tie each finding to an incident: this happens, the operator sees that, and concludes the wrong thing. Give the
  replacement call with its level and fields, and fold repeats of one mistake together. When the logs would tell the
  truth in each case that you tried, say nothing.
