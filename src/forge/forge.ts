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
  /** The header that git sends to `repo.cloneUrl`. Undefined when none is needed, or the URL is not this forge's. */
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
export interface HostedForge extends Forge {
  /** The token's own login. */
  viewer(): Promise<string>;
  /** An owner's own repos, most recently pushed first. Pages are fetched as they are consumed. */
  listRepos(owner: string): AsyncIterable<ListedRepo>;
  getRepo(name: string): Promise<ListedRepo>;
  /** Our open pull requests and issues, in few requests. It covers at least `repos`, and more where that is free. */
  listOpenOffers(repos: readonly ListedRepo[]): Promise<Offer[]>;
}

/** Replies to conditional requests, by URL. An entry may be dropped at any time; the store bounds its own size. */
export interface ReplyStore {
  get(key: string): string | undefined;
  set(key: string, value: string): void;
}
