import type { Repo } from "../model/repo.ts";
import type { Params } from "./api.ts";
import type { Paging } from "./paging.ts";
import type { Session } from "./session.ts";
import type { RawItem, RawRepo } from "./shapes.ts";
import type { Env } from "./transport.ts";

/** One kind of forge: how to reach it, and where it departs from the routes that all kinds share. */
export interface ForgeKind {
  /** In the order in which they are tried. */
  tokenVariables: string[];
  /** A program that prints a token, for when no variable holds one. */
  tokenCommand?(apiUrl: URL, env: Env): string[];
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
  /** Labels as a new issue names them. */
  labelRefs(session: Session, repo: Repo, names: string[]): Promise<(string | number)[]>;
}
