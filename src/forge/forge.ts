import type { Marker } from "../model/marker.ts";
import type { Repo } from "../model/repo.ts";

/** A pull request or an issue. Locally, a `nightshift/...` branch or a report. Times are epoch milliseconds. */
export interface Item {
  repo: string;
  kind: "pr" | "issue";
  number: number;
  url: string;
  title: string;
  body: string;
  state: "open" | "closed" | "merged";
  author: string;
  labels: string[];
  createdAt: number;
  updatedAt: number;
  closedAt: number | null;
}

/** An item that we made: it carries our marker, and its author is the token's account. */
export interface Offer extends Item {
  marker: Marker;
}

export interface NewPullRequest {
  branch: string;
  title: string;
  body: string;
  draft: boolean;
}

/**
 * Where work is delivered. Bodies arrive filtered and end in a marker. Every write is safe to repeat: it looks for
 * that marker's job and step before sending, and again after a failure that leaves the result unknown.
 * Failures are NightshiftErrors: `setup` for a bad login, `passing` for an outage or a rate limit, else `job`.
 */
export interface Forge {
  /** The header line that git sends to `repo.cloneUrl`. Undefined when none is needed, or the URL is another's. */
  gitAuthorization(repo: Repo): string | undefined;
  /** All that we ever offered to this repo, in any state, newest first. */
  listOffers(repo: Repo): Promise<Offer[]>;
  ensurePullRequest(repo: Repo, pull: NewPullRequest): Promise<Item>;
  ensureIssue(repo: Repo, issue: { title: string; body: string; labels?: string[] }): Promise<Item>;
  updateItem(repo: Repo, item: Item, change: { title?: string; body?: string; state?: "closed" }): Promise<void>;
}

/** A repo as discovery lists it. */
export interface ListedRepo extends Repo {
  fork: boolean;
  /** Archived or disabled. */
  archived: boolean;
  sizeKb: number;
  pushedAt: number | null;
  language: string | null;
  canPush: boolean;
  takesIssues: boolean;
  takesPullRequests: boolean;
  /** Open issues and pull requests, by anyone. */
  openItems: number;
}

/** GitHub or Gitea. */
export interface HostedForge extends Forge, PullRequests, Threads, Trust, Labels, Extras {
  /** The token's own login. */
  viewer(): Promise<string>;
  /** An owner's own repos, most recently pushed first. Pages are fetched as they are consumed. */
  listRepos(owner: string): AsyncIterable<ListedRepo>;
  getRepo(name: string): Promise<ListedRepo>;
  /** Our open pull requests and issues, in few requests. It covers at least `repos`, and more where that is free. */
  listOpenOffers(repos: readonly ListedRepo[]): Promise<Offer[]>;
}

export interface PullRequest extends Item {
  branch: string;
  /** The commit at the tip of `branch`. */
  head: string;
  draft: boolean;
  /** False on a conflict. Null when the forge would not say, even when asked again. */
  mergeable: boolean | null;
}

export interface Ci {
  /** `unknown`: nothing ran, a check was cancelled, or the token may not read them all. Never take it for green. */
  state: "green" | "red" | "pending" | "unknown";
  /** Text from the repo's CI, which is not trusted. */
  failures: { name: string; summary: string; url: string | null }[];
}

export type MergeResult = { outcome: "merged" } | { outcome: "head-moved" } | { outcome: "refused"; reason: string };

export interface PullRequests {
  getPullRequest(repo: Repo, number: number): Promise<PullRequest>;
  readCi(repo: Repo, commit: string): Promise<Ci>;
  /** Open pull requests that are not ours, with the paths that each changes. A rename gives both paths. */
  listOthersChanges(repo: Repo): Promise<(Item & { files: string[] })[]>;
  /** Merges only if the tip is still `head`. It squashes, or with `keepCommits` does not, where the repo allows. */
  merge(repo: Repo, number: number, head: string, options?: { keepCommits: boolean }): Promise<MergeResult>;
  /** Deletes the branch if its tip is `head`, and never the default branch. True when it is gone. */
  deleteBranch(repo: Repo, branch: string, head: string): Promise<boolean>;
}

export interface Comment {
  /** Unique among an item's comments of all kinds. */
  id: string;
  /** In the conversation, a review's summary, or on a line of the diff. */
  kind: "comment" | "review" | "line";
  author: string;
  body: string;
  url: string;
  createdAt: number;
  editedAt: number | null;
  /** Present only on our own comments. The author cannot tell, since the bot may share its owner's login. */
  marker?: Marker;
  verdict?: "approved" | "changes-requested";
  path?: string;
  line?: number;
}

/** On GitHub these reads are conditional: they cost no rate limit while the answer stays the same. */
export interface Threads {
  /** Undefined when there is none, or it was deleted or moved to another repo. */
  getItem(repo: Repo, number: number): Promise<Item | undefined>;
  /** Open issues, without pull requests. */
  listLabelledIssues(repo: Pick<Repo, "name">, label: string): Promise<Item[]>;
  listOpenIssues(repo: Repo): Promise<Item[]>;
  /** Oldest first. For a pull request, with its submitted reviews and their line comments. */
  listComments(repo: Repo, item: Pick<Item, "kind" | "number">): Promise<Comment[]>;
  /** The marker's job and step tell one comment from the next. */
  ensureComment(repo: Repo, number: number, body: string): Promise<Comment>;
}

export interface Edits {
  /** Who is known to have changed the title or the body. */
  editors: string[];
  /**
   * False when the body may have changed unseen, at the hands of the issue's author or of someone with write access.
   * Gitea's API has no history of bodies, so there it is false once anything has happened to the issue, even the
   * labelling itself. Keep the text that was approved, and compare.
   */
  complete: boolean;
}

export interface Trust {
  mayWrite(repo: Repo, login: string): Promise<boolean>;
  /** Who put the label on last, and when. Undefined when it never was, or has been taken off since. */
  findLabelling(repo: Repo, number: number, label: string): Promise<{ by: string; at: number } | undefined>;
  /** Who took the label off, unless it has been put on since. */
  findUnlabelling(repo: Repo, number: number, label: string): Promise<{ by: string; at: number } | undefined>;
  /** Who closed it last. Undefined when the forge does not say. */
  findCloser(repo: Repo, number: number): Promise<string | undefined>;
  /** The forge counts whole seconds, so an edit in the same second as `since` counts. */
  listEditsSince(repo: Repo, issue: Item, since: number): Promise<Edits>;
}

export interface Label {
  name: string;
  /** Six hex digits. */
  color: string;
  description: string;
}

/** Names match in any letter case. */
export interface Labels {
  listLabels(repo: Repo): Promise<Label[]>;
  /** Creates those that are missing, and leaves the rest as they are. */
  ensureLabels(repo: Repo, labels: readonly Label[]): Promise<void>;
  /** Touches no other label, so that one which a person adds meanwhile stays. */
  changeLabels(repo: Repo, number: number, change: { add?: string[]; remove?: string[] }): Promise<void>;
}

/** What not every forge, repo or token can do. `unavailable` says why, and nothing was written. */
export type Placed = { url: string } | { unavailable: string };

export interface Advisory {
  summary: string;
  /** Ends in a marker. */
  description: string;
  severity: "critical" | "high" | "medium" | "low";
}

export interface Extras {
  /** A classic GitHub token's scopes, such as `repo` and `workflow`. Null for tokens that do not show theirs. */
  tokenScopes(): Promise<string[] | null>;
  /** A draft security advisory, which only the repo's admins see. */
  ensureAdvisory(repo: Repo, advisory: Advisory): Promise<Placed>;
  /** Attaches a file to an issue or a pull request, once per name and size. */
  ensureAttachment(repo: Repo, number: number, file: { name: string; content: Uint8Array }): Promise<Placed>;
}

/** Replies to conditional requests, by URL. An entry may be dropped at any time; the store bounds its own size. */
export interface ReplyStore {
  get(key: string): string | undefined;
  set(key: string, value: string): void;
}
