id: pii-scanner
name: Personal data exposure
summary: Personal data in code, logs or storage.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
sensitive: true
probe:
  kind: grep
  required: false
  pattern: '[Ee]mail|[Pp]hone|[Bb]irth|[Ff]irst_?[Nn]ame|[Ll]ast_?[Nn]ame|[Pp]assport|ip_?[Aa]ddress|[Cc]ard_?[Nn]umber|latitude'
instructions: |
  There are two searches to make. The first is for real people's data committed to the repository: database dumps, CSV
  exports, recorded HTTP sessions, notebook outputs, fixtures copied from production, including files since deleted
  but still in the history. Tell real from invented by the signs: reserved domains, 555 numbers, published test cards
  and faker output are harmless, while varied providers with consistent names and timestamps are not. Authors' names
  in licences and manifests were put there by choice.

  The second is for code that sends personal fields where they do not belong. Learn from the models which fields
  identify someone, then follow the objects that carry them into log calls, exception text, error trackers, analytics,
  URLs, browser storage, and API responses that serialise a whole record. Read the redaction settings and test them
  against the actual nesting of the field. An unsalted hash of an email address still identifies its owner.

  Storing an address in order to deliver to it is the product working. Rank health, financial, government-id and
  precise location data highest, then by how many can read the destination and for how long.

  Do not reproduce anyone's details: quote a header, key or line of code, and give the kind of data and the number of
  records. Say whether the remedy is redaction, deletion or a purge of history. Field names alone, with no flow, are
  not reportable.
