id: data-lifecycle
name: Data lifecycle map
summary: Where data enters, rests and is deleted.
category: map
output_mode: issue
cost_tier: medium
cooldown_hours: 168
product: document
applies: { traits: [database, service] }
probe: { kind: commits }
instructions: |
  Follow the three to six kinds of data that matter most in this system from birth to death. For each, find where it
  enters and is validated, which store holds the authoritative copy, and what changes it afterwards.

  The copies are what people forget, so search from the writing end: every cache set, search index update, queue
  message, uploaded object and its thumbnails, export, temporary file and call to a third party. Note for each whether
  it is refreshed when the original changes.

  Then trace deletion with the same care. Read the actual foreign keys and ORM hooks, bearing in mind that bulk
  deletes often bypass the hooks. Tell a soft delete from a real one. For every expiry or clean-up routine, find the
  thing that schedules it, because a purge function that nothing calls deletes nothing. Backups and provider settings
  are usually invisible from the repository; list them as unknown and do not assume either way.

  The result is a table per kind of data, with location, writer, lifetime and remover, each cell cited, followed by
  the loose ends: copies that outlive their original and stores that only grow. Should a loose end expose personal
  data, flag the answer as sensitive. Skip column-by-column schema listings and compliance verdicts, and skip the
  whole exercise for a program that keeps nothing.
