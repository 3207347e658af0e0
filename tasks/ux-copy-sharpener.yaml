id: ux-copy-sharpener
name: Interface wording
summary: Unclear text in the interface, with rewrites.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
applies: { traits: [interface] }
probe: { kind: commits }
instructions: |
  Follow one important flow through the interface, for instance signing up, paying or deleting something, and read its
  words in the order that a user meets them. Open the handler behind each control, because the gravest fault in copy
  is saying one thing while the code does another: "Remove" that destroys for everyone, "Saved" shown before the
  request returns.

  After that, look for confirmations answered by Yes and No where the button should name the act, warnings that omit
  whether it can be undone, empty screens that offer no next step, form rules revealed only after failing them,
  negated checkboxes, internal names leaking from the database, and one thing called by three names on three screens.
  Sentences glued together from fragments and "1 items" belong here too.

  Respect the product's voice and its audience's vocabulary; a term of art is clear to those who practise the art.
  Legal text, marketing pages and translations out of the source language are off limits. Any rewrite must fit its
  control and keep its placeholders, and each changed string costs a retranslation, so a matter of taste is not worth
  raising.

  Give the string's location, the moment at which it appears, what a user would wrongly conclude, and one replacement.
  Ten is plenty, and if the flow reads clearly from end to end, zero is right.
