import type { Repo } from "../model/repo.ts";
import type { Params } from "./api.ts";
import type { Advisory, Placed } from "./forge.ts";
import type { Paging } from "./paging.ts";
import type { Session } from "./session.ts";
import type { RawComment, RawItem, RawPull, RawRepo } from "./shapes.ts";

/** One kind of forge: how to reach it, and where it departs from the routes that all kinds share. */
export interface ForgeKind {
  /** In the order in which they are tried. */
  tokenVariables: string[];
  /** A program that prints a token, for when no variable holds one. */
  tokenCommand?(apiUrl: URL): string[];
  headers: Record<string, string>;
  paging: Paging;
  writeGapMs(apiUrl: URL): number;
  /** Where git is served. */
  gitOrigin(apiUrl: URL): string;
  /** The query parameter that filters a repo's issues by author. */
  authorParam: string;
  /** What makes a new pull request a draft. */
  asDraft(title: string): Params;
  /** The login of a token that may not read `/user`. */
  appLogin?(session: Pick<Session, "api">): Promise<string>;
  listRepos(session: Session, owner: string): AsyncIterable<RawRepo>;
  /** The viewer's open items in every repo. It is refused where the token cannot ask that. */
  listOwnOpenItems(session: Session): Promise<RawItem[]>;
  /** The field by which requests name a label. */
  labelKey: "name" | "id";
  /** Labels that a repo inherits from its organisation. */
  inheritedLabelsRoute?: string;
  /** The request that merges exactly `head`. */
  mergeRequest(method: "squash" | "merge" | "rebase", head: string): { verb: "PUT" | "POST"; params: Params };
  /** `settled` is false while asking again may give another answer. */
  readMergeable(pull: RawPull): { mergeable: boolean | null; settled: boolean };
  /** The routes that read and delete `{branch}`. */
  branchRoutes: { read: string; remove: string };
  /** Checks that are not commit statuses. */
  listCheckRuns?(session: Session, repo: Repo, commit: string): Promise<Check[]>;
  listLineComments(session: Session, pull: Params, reviews: RawComment[]): Promise<RawComment[]>;
  listEvents(session: Session, issue: Params): Promise<IssueEvent[]>;
  /** Undefined when the whole history cannot be had. */
  listBodyEdits?(session: Session, issue: Params): Promise<Act[] | undefined>;
  /** For a token that may not ask what rights someone has. Undefined when there is no other way to know. */
  listWriters?(session: Session, repo: Repo): Promise<string[] | undefined>;
  ensureAdvisory?(session: Session, repo: Repo, advisory: Advisory): Promise<Placed>;
  ensureAttachment?(session: Session, issue: Params, file: { name: string; content: Uint8Array }): Promise<Placed>;
}

export interface Act {
  by: string;
  at: number;
}

export interface IssueEvent extends Act {
  /** `labeled`, `unlabeled`, `renamed` and `closed` are the ones that we read. */
  event: string;
  label?: string;
}

export interface Check {
  name: string;
  /** The forge's own word: `success`, `timed_out`, `pending`, ... */
  result: string;
  summary: string;
  url: string | null;
}
