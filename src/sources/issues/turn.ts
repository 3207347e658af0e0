import type { Outcome } from "../../model/job.ts";
import type { Kind } from "./comments.ts";
import { buildsNothing, isOnlyAnswered, type Status } from "./labels.ts";
import type { Pull, Remark, Said, Thread } from "./thread.ts";

/** Nothing to do now. With `outcome`, the conversation is over until someone comments. */
export interface Rest {
  act: "rest";
  reason: string;
  status?: Status;
  outcome?: Outcome;
}

/** `weigh`: replies to a plan, which may approve it. `resume`: a `go` that lifts a hold on the pull request. */
export type Act = "warn" | "decline" | "resume" | "plan" | "weigh" | "build" | "update" | "rebase" | "merge";
export type Turn = Rest | { act: Act; replies: Remark[] };

/** After these, a plan can still be approved. */
const LEAVES_PLAN: readonly Kind[] = ["plan", "building", "stuck", "edited", "stopped"];
/** After these, only a later comment lets anything happen. */
const HOLDS: readonly Kind[] = ["edited", "stopped"];
const NEEDS_YOU: Rest = { act: "rest", status: "needs you", reason: "It waits for a reply." };

/** What a thread calls for next. */
export function decide(thread: Thread): Turn {
  const { standing, said, pull, type } = thread;
  const last = said.at(-1);
  if (standing === "proposed") return { act: "rest", status: "proposed", reason: "It is only proposed." };
  if (standing === "unwanted") return finished(thread, "It is closed, or no allowed user's `agent` label is on it.");

  const replies = unanswered(thread);
  if (type?.given && buildsNothing(type.name))
    return last?.kind === "declined" ? finished(thread, `It is ${type.name}.`) : { act: "decline", replies };
  if (thread.tampered) return { act: "warn", replies: [] };
  if (last && HOLDS.includes(last.kind) && !replies.some((reply) => follows(thread, reply, last))) return NEEDS_YOU;
  if (pull?.state === "open") return decideOnPull(thread, pull, replies);

  const reply = replies.at(-1);
  const plan = standingPlan(said);
  if (!last || last.kind === "declined") return { act: "plan", replies };
  if (reply) {
    // A yes speaks only of what was on the page before it, and any writer may have made it by editing a comment.
    const isFirsthand = (remark: Remark): boolean => follows(thread, remark, last) && !remark.editedAt;
    const mayApprove =
      plan && (isGo(reply) ? [reply] : replies).every(isFirsthand) && !(type?.given && isOnlyAnswered(type.name));
    return { act: !mayApprove ? "plan" : isGo(reply) ? "build" : "weigh", replies };
  }
  if (last.kind === "building" && plan) return { act: "build", replies };
  if (plan || last.kind === "question" || last.kind === "unplanned" || (last.kind === "stuck" && !pull))
    return NEEDS_YOU;
  return finished(thread, last.kind === "answer" ? "It has its answer." : "Its pull request was closed.");
}

function decideOnPull(thread: Thread, pull: Pull, replies: Remark[]): Turn {
  const last = thread.said.at(-1);
  const isInterrupted = last?.kind === "stuck" || last?.kind === "stopped";
  if (replies.some((reply) => isInterrupted || !isGo(reply))) return { act: "update", replies };
  if (last?.kind === "edited") return { act: "resume", replies };
  if (isInterrupted) return NEEDS_YOU;
  // Nobody's commits are rewritten or merged unasked.
  if (pull.reviewed && (pull.conflicts || thread.links.some(({ fresh }) => fresh))) return { act: "rebase", replies };
  if (mayMerge(thread, pull)) return { act: "merge", replies };
  return { act: "rest", status: "in review", reason: "Its pull request is in review." };
}

function mayMerge({ remarks, said, links }: Thread, pull: Pull): boolean {
  const last = said.at(-1);
  const heard = remarks.filter(({ voice }) => voice === "maintainer");
  const verdicts = new Map(heard.flatMap(({ author, verdict }) => (verdict ? [[author, verdict]] : [])));
  const wasRefused = last?.kind === "unmerged" && !remarks.slice(last.index).some((one) => heard.includes(one));
  return (
    pull.green &&
    pull.reviewed &&
    !pull.draft &&
    pull.mergeable === true &&
    !wasRefused &&
    ![...verdicts.values()].includes("changes-requested") &&
    links.every(({ after, landed }) => landed || !after)
  );
}

function finished({ pull, said }: Thread, reason: string): Rest {
  const kind = said.at(-1)?.kind;
  if (kind === "answer" || kind === "declined") return { act: "rest", outcome: "answered", reason };
  if (pull?.state === "merged" && !standingPlan(said))
    return { act: "rest", outcome: "merged", reason: "Its pull request was merged." };
  return { act: "rest", outcome: "no-changes", reason };
}

/** The plan that a `go` would approve. */
function standingPlan(said: readonly Said[]): Said | undefined {
  const since = said.slice(said.findLastIndex(({ kind }) => !LEAVES_PLAN.includes(kind)) + 1);
  return since.findLast(({ kind }) => kind === "plan");
}

/** What maintainers have said that we have not dealt with. A `go` speaks only of what was on the page before it. */
export function unanswered(thread: Thread): Remark[] {
  const { remarks, said, issue, pull } = thread;
  const answered = new Set(said.flatMap(({ facts }) => facts.answers ?? []));
  const last = said.at(-1);
  return remarks.filter(
    (remark) =>
      remark.voice === "maintainer" &&
      remark.body.trim() !== "" &&
      !answered.has(remark.id) &&
      (remark.on === issue.number || pull?.state === "open") &&
      !(last && isGo(remark) && !follows(thread, remark, last)),
  );
}

function follows({ remarks }: Thread, remark: Remark, { index }: Said): boolean {
  // Between the issue and its pull request, times in whole seconds are all that there is to go by.
  const ours = remarks[index];
  return ours?.on === remark.on ? remarks.indexOf(remark) > index : remark.createdAt >= (ours?.createdAt ?? 0);
}

/** The word alone, as people type it, with or without a quotation of what it answers. */
export function isGo({ body }: Pick<Remark, "body">): boolean {
  const words = body.replace(/^[ \t]*>.*/gm, "").trim();
  return /^[`*_"']{0,3}\/?go[`*_"'.!]{0,6}$/i.test(words);
}
