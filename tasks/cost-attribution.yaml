id: cost-attribution
name: Cost drivers
summary: Which components drive cloud and API cost.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
product: document
probe:
  kind: grep
  files: ["**/*.{ts,tsx,js,mjs,py,go,rs,java,kt,rb,php,cs,ex,tf,bicep}", "**/{serverless,template,fly,wrangler,render}.*"]
  pattern: '@aws-sdk|aws-sdk|boto3|awssdk|google[-./]cloud|cloud\.google\.com/go|@azure/|openai|OpenAI|anthropic|twilio|sendgrid|firebase|resource "(aws|google|azurerm)_|AWS::|\[\[vm\]\]'
instructions: |
  Explain where this system's bill comes from, without having seen the bill. Find everything that is metered: model
  and other paid APIs, messages sent, storage and egress, per-read databases, function invocations, and whatever the
  infrastructure files keep running around the clock.

  Trace each back to the feature that causes it, and express its cost as a formula in billing units: calls per user
  action, times tokens or bytes per call, times retries, times how often a schedule fires. Take the constants from the
  code, such as batch sizes, polling intervals, token ceilings, replica counts and retention, and check whether a
  cache really sits in front. Separate the fixed costs from those that grow with use, and flag those that grow faster
  than use, like a conversation resent whole on each turn or a bucket that nothing ever expires.

  You know neither the traffic nor today's prices. Leave them as named variables for the owner to fill in, and print
  no currency totals. If a stranger can trigger spending without limit, treat the answer as sensitive. An SDK that
  appears only in tests, or a library whose users bring their own account, leaves nothing to attribute.

  Deliver a table of component, service, unit, formula and source line, in your best order of size, followed by the
  two or three levers that would save most and what each gives up.
