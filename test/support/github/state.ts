export type Permission = "read" | "write" | "admin";

export interface User {
  id: number;
  login: string;
  token: string;
  type: "User" | "Organization" | "Bot";
  /** A classic token's scopes. Null for fine-grained and App tokens, which show none. */
  scopes: string[] | null;
}

export interface Label {
  id: number;
  name: string;
  color: string;
  description: string | null;
}

export interface Comment {
  id: number;
  kind: "comment" | "review" | "line";
  user: User;
  body: string;
  createdAt: number;
  updatedAt: number;
  verdict?: string;
  path?: string;
  line?: number;
}

export interface Issue {
  id: number;
  number: number;
  user: User;
  title: string;
  body: string | null;
  labels: Label[];
  createdAt: number;
  updatedAt: number;
  closedAt: number | null;
  comments: Comment[];
  events: { id: number; event: string; actor: User; at: number; label?: Label }[];
  edits: { editor: User; at: number }[];
  pull?: { branch: string; base: string; sha: string; draft: boolean; mergedAt: number | null };
}

export interface Check {
  id: number;
  sha: string;
  name: string;
  state: "success" | "failure" | "pending";
  summary: string;
  /** A check run, or else a commit status. */
  run: boolean;
}

export interface RepoSettings {
  private: boolean;
  fork: boolean;
  archived: boolean;
  hasIssues: boolean;
  allowsDrafts: boolean;
  mergeMethods: string[];
  sizeKb: number;
  language: string | null;
  pushedAt: number;
  defaultBranch: string;
}

export interface Repo extends RepoSettings {
  id: number;
  name: string;
  owner: User;
  /** The bare repo. It is made when first needed. */
  dir: string;
  rights: Map<string, Permission>;
  issues: Issue[];
  labels: Label[];
  checks: Check[];
  advisories: { id: number; user: User; summary: string; description: string; severity: string | null }[];
}

export interface State {
  url: string;
  users: Map<string, User>;
  repos: Map<string, Repo>;
  nextId(): number;
  now(): number;
  /** How many more reads of a pull request answer `mergeable: null`. */
  mergeableUnknownFor: number;
}

export class Refusal extends Error {
  readonly status: number;
  readonly errors?: object[];

  constructor(status: number, message: string, errors?: object[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export const invalid = (message: string) =>
  new Refusal(422, "Validation Failed", [{ resource: "Issue", code: "custom", message }]);

export function found<T>(value: T | undefined | false): T {
  if (!value) throw new Refusal(404, "Not Found");
  return value;
}

export function permissionOf(repo: Repo, user: User | undefined) {
  if (user === repo.owner) return "admin";
  return repo.rights.get(user?.login ?? "") ?? (repo.private ? "none" : "read");
}

export const mayWrite = (repo: Repo, user: User | undefined) => ["write", "admin"].includes(permissionOf(repo, user));

export interface Call {
  state: State;
  user: User;
  params: Record<string, string>;
  query: URLSearchParams;
  // biome-ignore lint/suspicious/noExplicitAny: the contract suite checks bodies against the OpenAPI description
  body: any;
  /** The repo and the item that the path names. Reading one that is not there answers 404. */
  readonly repo: Repo;
  readonly issue: Issue;
}

/** An array is paged. `under` names the field that holds the page. */
export type Answer = { status?: number; body?: unknown; under?: string; beside?: object };

/** Keyed as in the OpenAPI description: `GET /repos/{owner}/{repo}`. */
export type Routes = Record<string, (call: Call) => Answer>;

export function requireWrite({ repo, user }: Call) {
  if (!mayWrite(repo, user)) throw new Refusal(403, "Must have push access to repository");
}
