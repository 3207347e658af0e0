import type { Commit } from "../../../model/snapshot.ts";
import { tally } from "../path-kinds.ts";

type Identity = Pick<Commit, "author" | "email">;

export interface Person {
  name: string;
}

const BOT_NAME =
  /\[bot\]|(^|[\s._-])(ro)?bot$|^(dependabot|renovate|greenkeeper|snyk|imgbot|github[ -]actions?|semantic-release|pre-commit-ci|travis[ -]?ci|(hosted )?weblate|crowdin|allcontributors)\b|^(nightshift|copilot|bors|jenkins)$/i;
const BOT_EMAIL = /\[bot\]|^(bot|actions?|nightshift)@|^noreply@anthropic\.com$|^cursoragent@/i;
// Defaults of machines and tutorials, which many people share.
const SHARED_NAME = /^(|root|admin|administrator|user|ubuntu|unknown|yourname|noname|anonymous)$/;
const SHARED_EMAIL = /^[^@]*$|^(no-?reply|none|unknown|root|you|your[._]?email|user|devnull)@/;
const GITHUB_LOGIN = /^(?:\d+\+)?([^@]+)@users\.noreply\.github\.com$/;

export function isBot({ author, email }: Identity): boolean {
  return BOT_NAME.test(author) || BOT_EMAIL.test(email);
}

/** Finds the person behind each commit. Identities that share a name, an address or a GitHub login are one person. */
export function identify(commits: readonly Identity[]): (commit: Identity) => Person {
  const groups = new Map<string, Set<string>>();
  for (const commit of commits) {
    const keys = keysOf(commit);
    const [group = new Set<string>(), ...others] = new Set(keys.flatMap((key) => groups.get(key) ?? []));
    for (const key of [...keys, ...others.flatMap((other) => [...other])]) groups.set(key, group.add(key));
  }
  const groupOf = (commit: Identity): Set<string> | undefined => groups.get(keysOf(commit)[0]);
  const spellings = new Map<Set<string> | undefined, string[]>();
  for (const commit of commits) {
    const names = spellings.get(groupOf(commit)) ?? [];
    names.push(commit.author.trim() || "(no name)");
    spellings.set(groupOf(commit), names);
  }
  const people = new Map([...spellings].map(([group, names]) => [group, { name: bestName(names) }]));
  return (commit) => people.get(groupOf(commit)) ?? { name: commit.author };
}

function keysOf({ author, email }: Identity): [string, ...string[]] {
  const address = email.trim().toLowerCase();
  const names = [author, GITHUB_LOGIN.exec(address)?.[1] ?? ""].map(fold).filter((name) => !SHARED_NAME.test(name));
  return [`${author} <${address}>`, ...names, ...(SHARED_EMAIL.test(address) ? [] : [address])];
}

/** `José-Luis` and `jose luis` fold alike. */
function fold(name: string): string {
  return name
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "")
    .toLowerCase();
}

/** The commonest full name, or else the commonest handle. */
function bestName(spellings: string[]): string {
  const names = tally(spellings).map(([name]) => name);
  return names.find((name) => name.includes(" ")) ?? names[0] ?? "";
}
