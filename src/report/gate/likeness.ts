import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";

const STUCK_ABOVE = 0.85;

/** Whether two rounds are over 85% alike. Give what each round did and what came of it, such as its diff and failure. */
export function isStuck(earlier: string, later: string): boolean {
  return likeness(earlier, later) > STUCK_ABOVE;
}

/** From 0 to 1: the share of neighbouring words that two texts have in common (the Dice coefficient). */
export function likeness(one: string, other: string): number {
  const [first, second] = [pairsOf(one), pairsOf(other)];
  const unmatched = new Map<string, number>();
  for (const pair of first) unmatched.set(pair, (unmatched.get(pair) ?? 0) + 1);
  let shared = 0;
  for (const pair of second) {
    const left = unmatched.get(pair) ?? 0;
    if (left > 0) shared++;
    unmatched.set(pair, left - 1);
  }
  return (2 * shared) / (first.length + second.length);
}

/** The same for two failures that differ only in times, addresses, temporary paths and line numbers. */
export function failureFingerprint(output: string): string {
  return createHash("sha256").update(steadyWords(output).join(" ")).digest("hex").slice(0, 12);
}

function pairsOf(text: string): string[] {
  const words = steadyWords(text);
  return [...words, ""].map((word, index) => `${words[index - 1] ?? ""} ${word}`);
}

/** Without what changes from run to run. Other numbers stay: "3 failed" is progress on "9 failed". */
function steadyWords(text: string): string[] {
  return stripVTControlCharacters(text)
    .replace(/\/(?:tmp|var\/folders)\/[^\s/]+/g, "/tmp")
    .replace(/\b\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d\d:\d\d:\d\d\b/g, "TIME")
    .replace(/\b\d+(?:\.\d+)? ?(?:[mµn]?s|sec|seconds)\b|\bduration_ms:? [\d.]+/g, "TIME")
    .replace(/\b0x[\da-f]+\b|\b(?=[a-f]{0,63}\d)[\da-f]{7,64}\b/gi, "ID")
    .replace(/(?<=\.\w{1,5}):\d+(?::\d+)?|\bline \d+|\b(?:pid[ =:]?|node:)\d+/gi, "")
    .split(/\s+/)
    .filter(Boolean);
}
