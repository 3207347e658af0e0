import type { Ci, Comment, PullRequest } from "../../forge/forge.ts";
import type { Marker } from "../../model/marker.ts";
import { DAY } from "../../model/time.ts";

/** Jobs on one pull request since a person last spoke on it. */
export const MAX_TRIES = 3;
/** Ends a conversation with another bot that has write access. */
const MAX_REPLIES = 10;

export type Request = Pick<Comment, "id" | "author" | "body" | "path" | "line">;

export type Need =
  | { kind: "review"; requests: Request[] }
  | { kind: "conflict" }
  | { kind: "ci"; failures: Ci["failures"] }
  | { kind: "retire"; days: number };

export interface Condition {
  pull: Pick<PullRequest, "head" | "mergeable" | "createdAt">;
  marker: Marker;
  /** The markers of our own comments on it. */
  said: readonly Marker[];
  /** The comments of people with write access, oldest first. */
  heard: readonly Comment[];
  /** The checks that fail on it and not on the default branch. */
  failures: Ci["failures"];
  /** When our latest jobs on it started. */
  triedAt: readonly number[];
  staleDays: number;
  now: number;
}

/** What one of our open pull requests needs most, or why it is `left` as it is although something is amiss. */
export function diagnose(condition: Condition): Need | { left: string } | undefined {
  const { pull, marker, said, heard, failures, triedAt, staleDays, now } = condition;
  if (pull.head !== marker.head) return { left: "someone else has pushed to it, so it is theirs now" };
  const hasSaid = (step: Need["kind"]): boolean => said.some((comment) => comment.step === step);
  const lastHeard = Math.max(pull.createdAt, heard.at(-1)?.createdAt ?? 0);
  const answered = new Set(said.flatMap(({ answers }) => answers ?? []));
  const requests = heard
    .filter(({ id, body, verdict }) => !answered.has(id) && body.trim() !== "" && verdict !== "approved")
    .map(({ id, author, body, path, line }) => ({ id, author, body, path, line }));
  const mayTry = triedAt.filter((at) => at >= lastHeard).length < MAX_TRIES;
  if (requests.length > 0 && mayTry && said.length < MAX_REPLIES) return { kind: "review", requests };

  // One that was retired and is open again was reopened by someone who wants it.
  const isStale = staleDays > 0 && now - lastHeard > staleDays * DAY && !marker.retired && !hasSaid("retire");
  if (isStale) return { kind: "retire", days: staleDays };

  const repair: Need | undefined =
    pull.mergeable === false ? { kind: "conflict" } : failures.length > 0 ? { kind: "ci", failures } : undefined;
  if (repair && mayTry && !hasSaid(repair.kind)) return repair;
  const open = repair ?? (requests.length > 0 ? { kind: "review" as const, requests } : undefined);
  return open && { left: `${describeNeed(open)}, and its tries are used up` };
}

export function describeNeed({ kind }: Need): string {
  return {
    review: "it has review comments",
    conflict: "it conflicts with its base",
    ci: "its CI is red",
    retire: "nobody has answered it",
  }[kind];
}
