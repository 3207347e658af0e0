import { resolvePath } from "./home.ts";

const PATH = /^(~|\.{1,2})?(\/|$)/;
const FORGE_PREFIX = /^(\w+:\/\/[^/]+\/|[\w.-]+@[^:/]+:|[\w-]+(\.[\w-]+)+\/(?=[^/]+\/[^/]))/;

export function isLocalName(name: string): boolean {
  return name.startsWith("/");
}

/** `owner/name` from a name or a URL, or an absolute path from a path. Undefined when it is neither. */
export function parseRepoName(typed: string, from: string): string | undefined {
  if (typed && PATH.test(typed)) return resolvePath(typed, from);
  const isUrl = FORGE_PREFIX.test(typed);
  const match = /^(\w[\w.-]*\/(?!\.{1,2}(?:\/|$))[\w.-]+?)(?:\.git)?(?:\/(.*))?$/.exec(typed.replace(FORGE_PREFIX, ""));
  return match && (isUrl || !match[2]) ? match[1] : undefined;
}

/** An account's login from its name, `@name` or its URL. */
export function parseOwner(typed: string): string | undefined {
  return /^@?(\w[\w.-]*)\/?$/.exec(typed.replace(FORGE_PREFIX, ""))?.[1];
}

/** Forges ignore letter case in names. File systems may not. */
export function sameRepo(a: string, b: string): boolean {
  return isLocalName(a) ? a === b : a.toLowerCase() === b.toLowerCase();
}
