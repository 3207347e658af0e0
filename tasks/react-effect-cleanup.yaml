id: react-effect-cleanup
name: React effect misuse
summary: Fix one misuse of useEffect.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 168
references: [react-patterns.md]
applies: { dependencies: [react, preact, next, react-native] }
probe: { kind: grep, pattern: 'use(Layout)?Effect\(' }
instructions: |
  Ask of each effect which system outside React it keeps in step. When the answer is none, it is probably computing
  state that could be derived while rendering, reacting to a click that the handler should have dealt with, or
  resetting state that a `key` would reset. When there is such a system, check the other half: a listener, timer,
  observer or socket with no teardown, or a fetch whose slow reply can overwrite a newer one.

  Choose the case with a symptom that a user could meet, such as a flash of the previous record, a request sent twice
  or a handler that fires after leaving the page. Walk through mount, a change of each dependency, unmount, and Strict
  Mode's extra mount, for the old code and for yours.

  Some effects look needless and are not. One that sets state after mount may exist to keep server and client markup
  equal; one that copies a prop may seed a draft that the user then edits; a `key` also throws away focus and scroll
  position. Use only what the installed React version offers, bring in no data library, and never quiet the dependency
  rule.

  Repair one component, with a rendering test if the project has the means. Describe the sequence of events that went
  wrong and what happens now. Effects that are correct, though you would have written them differently, do not justify
  a change.
