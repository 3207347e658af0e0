import type { Ending } from "../../model/job.ts";
import { readMarker } from "../../model/marker.ts";
import { MINUTE } from "../../model/time.ts";
import { Pause, perform, type Recipe, type StepContext } from "../../pipeline/step.ts";
import type { Plan } from "./answers.ts";
import { type Facts, type Kind, post } from "./comments.ts";
import { isOpenAndLabelled, type Status, showStatus } from "./labels.ts";
import { type Memory, memoriesOf } from "./memory.ts";
import { type Outfit, readOutfit } from "./outfit.ts";
import { describeIssue, describeRemarks, withoutMarker } from "./prompts.ts";
import { latest, readThread, type Thread } from "./thread.ts";
import { fingerprintOf, openTrust } from "./trust.ts";
import { type Act, decide, type Rest } from "./turn.ts";

/** All that one turn of the conversation goes by, fixed in the journal when the turn starts. */
export interface Scene extends Pick<Thread, "type" | "links"> {
  act: Act;
  number: number;
  title: string;
  /** The number of our next comment, and where it belongs. */
  next: number;
  replyOn: number;
  /** For that comment's marker. */
  facts: Pick<Facts, "answers" | "text">;
  /** The type label that we chose earlier. */
  chosenType?: string;
  /** Quoted for prompts. */
  issue: string;
  conversation: string;
  sincePlan: string;
  replies: string;
  plan?: Plan;
  /** `behind`: it must move to the newer base before anything else is done to it. */
  pull?: { number: number; branch: string; head: string; summary: string; behind: boolean };
  outfit: Outfit;
  rounds: number;
}

/** The last comment that a turn posted. */
export interface Posted {
  kind: Kind;
  number: number;
  at: number;
}

/** What a job has done to the pull request. */
export type Made = "pr" | "updated";

/** Reads the thread, and waits until it calls for something. A job that has made something ends with that instead. */
export function listen(number: number, posted?: Posted, made?: Made): Recipe<Scene | Ending> {
  return perform({
    name: "listen",
    async perform(context) {
      const { job, store, clock } = context;
      const issue = await (await context.hostedForge()).getItem(job.repo, number);
      if (!issue) return { outcome: "no-changes", reason: "The issue was deleted or moved." };
      const thread = await readThread(context, job.repo, issue);
      // A forge's reads may lag behind its writes, and would then call for the same turn again.
      if (posted && posted.number > (thread.said.at(-1)?.number ?? 0) && clock() - posted.at < MINUTE)
        return new Pause("parked", "The forge does not show our last comment yet.");
      const turn = decide(thread);
      if (turn.act === "rest") return rest(context, thread, turn, made);
      memoriesOf(store.state, job.repo.name).update(number, { heard: thread.remarks.map(({ id }) => id) });
      return sceneOf(context, thread, turn);
    },
  });
}

async function rest(context: StepContext, { issue, pull }: Thread, turn: Rest, made?: Made): Promise<Ending | Pause> {
  const { repo } = context.job;
  const { outcome, reason, status } = turn;
  const forge = await context.hostedForge();
  await showStatus(forge, repo, issue, status);
  if (!outcome && made && pull) return { outcome: made, url: pull.url, branch: pull.branch };
  if (!outcome) return new Pause("waiting", reason, pull?.state === "open" ? pull.url : issue.url);
  memoriesOf(context.store.state, repo.name).update(issue.number, { files: undefined, needs: undefined });
  if (outcome !== "merged" || !pull) return { outcome, reason, url: issue.url };
  if (pull.reviewed && context.settings.auto_merge) await forge.deleteBranch(repo, pull.branch, pull.head);
  return { outcome, url: pull.url, branch: pull.branch };
}

async function sceneOf(
  context: StepContext,
  thread: Thread,
  { act, replies }: Exclude<ReturnType<typeof decide>, Rest>,
): Promise<Scene> {
  const { issue, remarks, said, pull, type, links } = thread;
  const { job, store, settings } = context;
  const { trusts } = await openTrust(context, job.repo);
  const posted = said.findLast(({ kind }) => kind === "plan");
  const kept = memoriesOf(store.state, job.repo.name).get(issue.number).plan;
  const open = pull?.state === "open" ? pull : undefined;
  const isOnIssue = !open || act === "warn" || replies.some(({ on }) => on === issue.number);
  const isPlanning = act === "plan" || act === "weigh";
  const sincePlan = remarks.slice((posted?.index ?? -1) + 1).filter(({ voice }) => voice !== "outsider");
  const behind = open?.conflicts || links.some(({ fresh }) => fresh) || said.at(-1)?.kind === "stuck";
  // Under a maintainer's login, the words may be an agent's in an issue that we filed, or a later editor's.
  const isAuthorsOwn = !readMarker(issue.body) && !said.some(({ kind }) => kind === "edited");
  return {
    ...{ act, type, links, number: issue.number, title: issue.title },
    next: (said.at(-1)?.number ?? 0) + 1,
    replyOn: isOnIssue ? issue.number : open.number,
    facts: { answers: replies.map(({ id }) => id), text: fingerprintOf(issue) },
    chosenType: latest(said, "type"),
    issue: describeIssue(issue, isAuthorsOwn && (await trusts(issue.author))),
    conversation: isPlanning ? describeRemarks(remarks) : "",
    sincePlan: describeRemarks(sincePlan),
    replies: describeRemarks(replies),
    plan:
      posted &&
      (kept?.comment === posted.number
        ? kept
        : {
            spec: withoutMarker(posted.body),
            tickets: [],
            separate: false,
            lifts: posted.facts.lifts ?? [],
            sensitive: posted.facts.sensitive,
          }),
    pull: open && { number: open.number, branch: open.branch, head: open.head, summary: summaryIn(open.body), behind },
    outfit: readOutfit(context, settings),
    rounds: settings.max_review_iterations,
  };
}

/** The words between our references to other items and our account of the proof, which an update writes anew. */
function summaryIn(body: string): string {
  const [words = ""] = withoutMarker(body).split(/^## Changed files\r?$/m, 1);
  return words.replace(/^(> \*\*Unproven|(Closes|Merge after|Overlaps with) #\d).*/gm, "").trim();
}

/** Shows a status. False when the issue has been closed or unlabelled meanwhile, so that the work must stop. */
export function show({ number }: Scene, status: Status): Recipe<boolean> {
  return perform({
    name: "status",
    async perform({ hostedForge, job }) {
      const forge = await hostedForge();
      const issue = await forge.getItem(job.repo, number);
      if (isOpenAndLabelled(issue)) await showStatus(forge, job.repo, issue, status);
      return isOpenAndLabelled(issue);
    },
  });
}

export interface Saying {
  kind: Kind;
  body: string;
  facts?: Facts;
  /** By default, where the scene's replies are. */
  on?: number;
}

/** Posts the scene's comment, unless the issue has been withdrawn. A pull request that exists is always named. */
export function say(scene: Scene, { kind, body, facts, on = scene.replyOn }: Saying): Recipe<Posted | null> {
  return perform({
    name: `post-${kind}`,
    async perform(context) {
      const { job, clock } = context;
      const issue = await (await context.hostedForge()).getItem(job.repo, scene.number);
      if (!issue || (kind !== "opened" && !isOpenAndLabelled(issue))) return null;
      await post(context, job, on, { kind, number: scene.next, body, facts: { ...scene.facts, ...facts } });
      return { kind, number: scene.next, at: clock() };
    },
  });
}

export function remember({ number }: Scene, change: Memory): Recipe<void> {
  return perform({
    name: "remember",
    perform: async ({ store, job }) => memoriesOf(store.state, job.repo.name).update(number, change),
  });
}

/** Puts the workspace on the default branch's tip, or on a branch of ours, and gives the latest commit subjects. */
export function startFrom(branch?: string): Recipe<{ head: string; subjects: string[] }> {
  return perform({
    name: "fetch",
    async perform(context) {
      const workspace = await context.workspace();
      const tip = await workspace.mirror.update();
      const head = branch ? await workspace.mirror.update(branch) : tip;
      await workspace.setPosition({ base: await workspace.git.text(["merge-base", tip, head]), head });
      const subjects = await workspace.git.fields(["log", "-z", "--no-merges", "-12", "--format=%<(100,trunc)%s", tip]);
      return { head, subjects: subjects.map((subject) => subject.trim()) };
    },
  });
}
