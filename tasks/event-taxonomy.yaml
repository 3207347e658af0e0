id: event-taxonomy
name: Analytics event consistency
summary: Inconsistent analytics event names and fields.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
probe:
  kind: grep
  pattern: '([Aa]nalytics|mixpanel|amplitude|posthog|umami|ahoy|[Tt]elemetry)\??\.([Tt]rack|[Cc]apture|logEvent)|(trackEvent|track_event|logEvent|gtag|plausible)\(|dataLayer\.push'
instructions: |
  Build the real catalogue of analytics events by finding the tracking wrapper and visiting every caller, on the
  server as well as the client. Resolve constants, and note any renaming that the wrapper does before sending. Record
  each event's name, its trigger, and its properties with their types.

  Compare that with the tracking plan if there is one, and otherwise with the convention that most events follow. What
  matters is whatever would make an analyst's number wrong: one action under two names, one name for two actions,
  `userId` here and `user_id` there, an amount in cents on one platform and dollars on another, a name with an id
  interpolated into it, a "completed" event sent before the request succeeds, an event fired on every render or
  counted by both client and server, a funnel whose steps share no key.

  Renaming an event cuts its history in two and breaks dashboards that you cannot see, so a lone oddity of casing is
  better left. Names reserved by the vendor, log lines and internal message buses are not part of the taxonomy.

  Report by confusion, with all its call sites together: the question that now gets a wrong answer, the form to
  standardise on, and how to migrate, whether by alias or by sending both for a while. A handful of events that agree
  with one another warrants no issue.
