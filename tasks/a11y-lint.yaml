id: a11y-lint
name: Accessibility barriers
summary: Accessibility barriers that automatic checkers miss.
category: options
output_mode: issue
cost_tier: medium
cooldown_hours: 168
applies: { traits: [interface] }
probe:
  kind: grep
  required: false
  pattern: 'on[Cc]lick|@click|on:click|role=|tab[Ii]ndex|aria-|<(Modal|[Dd]ialog)|onMouse(Enter|Over)|draggable|<form'
instructions: |
  Automatic checkers find missing attributes; you are after the barriers that appear only in use. Take the main task
  of this interface and go through it twice in the code, once with only a keyboard and once as a screen reader would
  announce it.

  Track the focus. Where does it go when a dialog opens and closes, when the route changes, when the focused row is
  deleted? Can it wander into content that is off screen? Check that home-made menus, tabs and comboboxes answer to
  the keys that their role promises, and that dragging and hovering have alternatives. Check that validation errors
  are tied to their fields, that results and toasts reach a live region which existed beforehand, that an accessible
  name contains the visible label, and that no state is conveyed by colour alone.

  Read the component library's source before accusing a wrapper, since good ones manage focus and roles themselves.
  Prefer a native element to added ARIA in every remedy. Use a browser if one is installed, and otherwise say that the
  finding comes from reading; never claim to have heard a screen reader.

  Report who is stopped and at which step, the WCAG 2.2 criterion, and the fix, once per shared component. Being
  unable to finish the task is high severity. Omit what the project's linter already flags, and file nothing on a
  guess about rendered styles.
