// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding them is this file's job

/** Colours and cursor moves, strings such as window titles and clipboard writes, and character-set switches. */
const TERMINAL_ESCAPES =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|[\x90\x9d])[^\x07\x1b\x90\x9c\x9d\n]*(?:\x07|\x9c|\x1b\\)|\x1b[()][0-9A-Z]/g;

/** Controls other than tab and newline, marks that reorder text, and tag characters, which hide text from a reader. */
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\p{Bidi_Control}\u{e0000}-\u{e007f}]/gu;

/** The text as a reader would see it, with `\n` as its only line ending. */
export function stripControls(text: string): string {
  return text
    .replace(TERMINAL_ESCAPES, "")
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(CONTROLS, "");
}
