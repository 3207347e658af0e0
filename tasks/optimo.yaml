id: optimo
name: Smaller images
summary: Shrink oversized images and media without visible loss, reporting bytes saved.
category: pr
output_mode: pr
cost_tier: medium
cooldown_hours: 168
lifts: binaries
proof: smaller
applies:
  code: false
  files: ["**/*.{png,jpg,jpeg,gif,svg,webp,mp4,webm}"]
  tools: [oxipng, optipng, zopflipng, jpegoptim, jpegtran, gifsicle, svgo, cwebp, magick, ffmpeg, optimo]
probe: { kind: files, files: ["**/*.{png,jpg,jpeg,gif,svg,webp,mp4,webm}", "!**/{fonts,test,tests,fixtures,testdata}/**"], min_kb: 100 }
instructions: |
  Shrink the pictures and clips that visitors actually download. Find where each large file is referenced first: one
  that nothing uses, or that the build already re-encodes, gains nothing from you. Test fixtures, visual snapshots,
  design originals, files under Git LFS and assets whose checksum is recorded somewhere must stay byte for byte.

  See which optimisers are installed and use their lossless modes, such as `oxipng` or `optipng` for PNG, `jpegtran
  -optimize` for JPEG and `gifsicle -O3` for GIF. Keep the name, the format and the pixel dimensions, so that no
  reference has to change. Preserve colour profiles, EXIF orientation, transparency, animation timing and copyright
  fields. In an SVG keep the `viewBox`, titles and any id that a stylesheet or script may address. Never re-encode
  lossy media a second time.

  Decode every result and compare it with the original, pixel by pixel if a tool for that is at hand. Git keeps the
  old file for ever, so each replacement makes clones larger; keep only those that save at least a tenth and at least
  10 kB, and if none does, restore them all.

  Report a table of path, bytes before and bytes after, with the total, the exact commands, and how you established
  that the images look the same.
