import type { Dependency } from "../../../pipeline/projects/manifests.ts";

const VERSION = /\d+(?:\.\d+)+/g;

/** A package with a newer version that promises to be compatible. */
export interface Outdated {
  name: string;
  current: string;
  newer: string;
}

/** Reads any package manager's listing, in which a name comes before its version and that before the newer ones. */
export function readOutdated(output: string): Outdated[] {
  const found = output.split("\n").flatMap((line) => {
    const words = line
      .replace(/^\s*(\[INFO\]|Updating)\s|\s\.{3,}\s/g, " ")
      .trim()
      .split(/\s+/);
    const [name = "", current, ...others] = words.map((word) => word.replace(/^v(?=\d+\.)/, ""));
    if (!current || !isRelease(current) || !/^[@\w][\w@/.:-]*$/.test(name)) return [];
    const newer = others.filter((other) => isRelease(other) && isCompatibleStep(current, other)).at(-1);
    return newer ? [{ name, current, newer }] : [];
  });
  return [...new Map(found.map((entry) => [entry.name, entry])).values()];
}

function isRelease(word: string): boolean {
  return /^\d+(\.\d+)+$/.test(word);
}

/** Later, and with the same first number that is not zero. */
function isCompatibleStep(from: string, to: string): boolean {
  const [old = [], next = []] = [from, to].map((version) => version.split(".").map(Number));
  const differs = next.findIndex((part, index) => part !== (old[index] ?? 0));
  const leading = old.findIndex((part) => part > 0);
  return leading >= 0 && differs > leading && (next[differs] ?? 0) > (old[differs] ?? 0);
}

/** What is wrong with a manifest's edit: anything but swapping a listed package's version for the listed one. */
export function faultInEdit(
  before: Dependency[],
  after: Dependency[],
  listed: readonly Outdated[],
): string | undefined {
  const gone = before.find(({ name }) => !after.some((other) => other.name === name));
  if (gone) return `removes ${gone.name}`;
  for (const { name, spec } of after) {
    const earlier = before.filter((other) => other.name === name).map((other) => other.spec);
    if (earlier.length === 0) return `adds ${name}`;
    const newer = listed.find((entry) => samePackage(entry.name, name))?.newer;
    const isSwap = (old: string): boolean =>
      [...old.matchAll(VERSION)].some(
        ({ 0: version, index }) => spec === `${old.slice(0, index)}${newer}${old.slice(index + version.length)}`,
      );
    if (!earlier.includes(spec) && !(newer && earlier.some(isSwap)))
      return `moves ${name} to a version that is not listed`;
  }
  return undefined;
}

/** Python's names ignore letter case and the kind of separator. */
export function samePackage(a: string, b: string): boolean {
  const plain = (name: string): string => name.toLowerCase().replace(/[_.]/g, "-");
  return plain(a) === plain(b);
}
