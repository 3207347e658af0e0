import type { Commit } from "../../../model/snapshot.ts";
import { tally } from "../fit/path-kinds.ts";

type Identity = Pick<Commit, "author" | "email">;

export interface Person {
  name: string;
}

const HOUSEKEEPER =
  /\[bot\]|(^|[\s._-])(ro)?bot <|^(dependabot|renovate|greenkeeper|snyk|imgbot(app)?|github[ -]actions?|semantic-release|pre-commit-ci|travis[ -]?ci|(hosted )?weblate|crowdin|allcontributors)\b|^(nightshift|bors|jenkins) <|<(bot|actions?)@/i;
const CODING_AGENT =
  /^(copilot <|(copilot-swe-agent|claude|devin-ai-integration|google-labs-jules)\[bot\])|<(noreply@anthropic\.com>|cursoragent@)/i;
// Defaults of machines and tutorials, which many people share.
const SHARED_NAME = /^(|root|admin|administrator|user|ubuntu|unknown|yourname|noname|anonymous)$/;
const SHARED_EMAIL = /^[^@]*$|^(no-?reply|none|unknown|root|you|your[._]?email|user|devnull)@/;
const GITHUB_LOGIN = /^(?:\d+\+)?([^@]+)@users\.noreply\.github\.com$/;

export function isBot(identity: Identity): boolean {
  return HOUSEKEEPER.test(signature(identity)) || CODING_AGENT.test(signature(identity));
}

/** A bot whose commits are no news. What a coding agent writes is as much in need of a look as a person's work. */
export function isHousekeeper(identity: Identity): boolean {
  return isBot(identity) && !CODING_AGENT.test(signature(identity));
}

/** Finds the person behind each commit. Identities that share a name, an address or a GitHub login are one person. */
export function identify(commits: readonly Identity[]): (commit: Identity) => Person {
  const identities = [...new Map(commits.map((commit) => [signature(commit), commit])).values()];
  const ambiguous = ambiguousHandles(identities);
  const groups = new Map<string, Set<string>>();
  for (const identity of identities) {
    const keys = keysOf(identity).filter((key) => !ambiguous.has(key));
    const [group = new Set<string>(), ...others] = new Set(keys.flatMap((key) => groups.get(key) ?? []));
    for (const key of [...keys, ...others.flatMap((other) => [...other])]) groups.set(key, group.add(key));
  }
  const groupOf = (commit: Identity): Set<string> | undefined => groups.get(signature(commit));
  const spellings = new Map<Set<string> | undefined, string[]>();
  for (const commit of commits) {
    const names = spellings.get(groupOf(commit)) ?? [];
    names.push(commit.author.trim() || "(no name)");
    spellings.set(groupOf(commit), names);
  }
  const people = new Map([...spellings].map(([group, names]) => [group, { name: bestName(names) }]));
  return (commit) => people.get(groupOf(commit)) ?? { name: commit.author };
}

function signature({ author, email }: Identity): string {
  return `${author.trim()} <${email.trim().toLowerCase()}>`;
}

function keysOf(identity: Identity): string[] {
  const address = identity.email.trim().toLowerCase();
  const names = [identity.author, GITHUB_LOGIN.exec(address)?.[1] ?? ""].map(fold);
  return [
    signature(identity),
    ...names.filter((name) => !SHARED_NAME.test(name)),
    ...(SHARED_EMAIL.test(address) ? [] : [address]),
  ];
}

/** One-word names that people with different full names have used, as two Davids may each commit as `david`. */
function ambiguousHandles(identities: readonly Identity[]): Set<string> {
  const isFull = ({ author }: Identity): boolean => author.trim().includes(" ");
  const fullNames = new Map<string, string[]>();
  for (const { author, email } of identities.filter(isFull)) {
    fullNames.set(email.toLowerCase(), [...(fullNames.get(email.toLowerCase()) ?? []), fold(author)]);
  }
  const owners = new Map<string, Set<string>>();
  for (const { author, email } of identities.filter((identity) => !isFull(identity))) {
    const names = fullNames.get(email.toLowerCase()) ?? [];
    owners.set(fold(author), new Set([...(owners.get(fold(author)) ?? []), ...names]));
  }
  return new Set([...owners].filter(([, names]) => names.size > 1).map(([handle]) => handle));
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
