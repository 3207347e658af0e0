id: react-image-fix
name: React image fixes
summary: Fix images without size, alt text or placeholder.
category: pr
output_mode: pr
cost_tier: low
cooldown_hours: 168
references: [react-patterns.md]
applies: { dependencies: [react, preact, next, react-native] }
probe: { kind: grep, pattern: '<(img|Image)([[:space:]]|$)' }
instructions: |
  Go through the images that the app renders, beginning with any shared image component, where one fix serves every
  page. Three faults matter: no space reserved, so the page jumps on load; no useful text alternative; and a large,
  slow picture with nothing shown in its place.

  Read the styles before you declare a size missing, as a fixed box or an `aspect-ratio` already reserves it. Take
  real dimensions from the file, for example with `file` or `identify`, and see that the CSS has `height: auto`
  wherever the width is fluid, or your attributes will stretch the picture. For remote images of unknown shape, size
  the container and guess nothing.

  Alt text says what the image is for in that spot. An icon that is a link's only content names the destination;
  decoration, or an avatar beside the person's name, takes an empty `alt`. Draw on data already in scope and on the
  app's translation system, and never describe a picture that you have not seen. Add a placeholder only where the
  framework already supports one. The main image at the top of a page must not be lazy.

  Do not convert the project to another image component or re-encode files. If props passed through a spread already
  cover these points, there is nothing to fix. List each image changed, its fault, and the source of its dimensions or
  wording.
