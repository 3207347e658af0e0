import { basename, isAbsolute } from "node:path";
import { stripControls } from "../outbound/controls.ts";

/** Outside text on one line of at most `length` characters. */
export function shortLine(text: string, length: number): string {
  const characters = [...stripControls(text).replace(/\s+/g, " ").trim()];
  if (characters.length <= length) return characters.join("");
  const start = characters.slice(0, length - 1).join("");
  return `${start.replace(/ \S{0,20}$/, "")}…`;
}

/** A local repo by its folder's name. */
export function repoLabel(name: string): string {
  return shortLine(isAbsolute(name) ? basename(name) : name, 140);
}

/** Good for XML too, which has no way to write the last of these characters. */
export function escapeHtml(text: string): string {
  return stripControls(text)
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\ufffe\uffff\p{Surrogate}]/gu, "\ufffd");
}

/** A URL that is safe to link to, in a form that cannot end a Markdown link or a line. */
export function safeUrl(url: string | undefined): string | undefined {
  if (!url || !/^(https?|file):/.test(url) || !URL.canParse(url)) return undefined;
  return new URL(url).href.replaceAll("(", "%28").replaceAll(")", "%29");
}

/** `a, b and c`. */
export function listed(parts: readonly string[]): string {
  return [parts.slice(0, -1).join(", "), parts.at(-1)].filter(Boolean).join(" and ");
}
