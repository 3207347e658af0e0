import type { Ending } from "../../model/job.ts";
import type { Marker } from "../../model/marker.ts";
import { fitBody } from "../../outbound/markdown.ts";
import { perform, type Recipe, type StepContext } from "../../pipeline/step.ts";
import { fetchWishes } from "../catalogue/attention/repo-file.ts";
import { changedPaths } from "../catalogue/attention/room.ts";

const MARKER = /<!-- nightshift:\{[^>]*\} -->/g;

/** One of our pull requests, as it was when the job began. */
export interface Patient {
  number: number;
  url: string;
  title: string;
  body: string;
  branch: string;
  head: string;
  marker: Marker;
}

/** Why the pull request is no longer ours to change. */
export async function outOfHands(context: StepContext, { number, head, url }: Patient): Promise<Ending | undefined> {
  const live = await (await context.hostedForge()).getPullRequest(context.job.repo, number);
  if (live.state !== "open") return { outcome: "no-changes", reason: `It was ${live.state} meanwhile.`, url };
  return live.head === head ? undefined : { outcome: "blocked", reason: "Someone else has pushed to it.", url };
}

/** A job may have been parked since before the repo asked to be left alone. */
export async function optedOut(context: StepContext): Promise<Ending | undefined> {
  const { repo } = context.job;
  const wishes = await fetchWishes(context, repo);
  return "against" in wishes
    ? { outcome: "blocked", reason: `Not pushed to ${repo.name}: ${wishes.against}` }
    : undefined;
}

/** Confirms that the job starts from the commit that we pushed, and gives the paths that it changes. */
export function takeUp(patient: Patient): Recipe<Ending | { paths: string[] }> {
  return perform({
    name: "take-up",
    async perform(context): Promise<Ending | { paths: string[] }> {
      const gone = await outOfHands(context, patient);
      if (gone) return gone;
      const isOurs = (await context.workspace()).position().head === patient.head;
      return isOurs ? { paths: await changedPaths(context) } : { outcome: "blocked", reason: "Its branch has moved." };
    },
  });
}

/** The job's head and its tree. */
export function locate(): Recipe<{ head: string; tree: string }> {
  return perform({
    name: "locate",
    async perform(context) {
      const workspace = await context.workspace();
      const { head } = workspace.position();
      return { head, tree: await workspace.treeOf(head) };
    },
  });
}

/** Makes the work since `onto` one commit, so that a reviewer sees what changed in answer. */
export function commitOn(onto: string, message: string): Recipe<void> {
  return perform({ name: "commit", perform: async (context) => (await context.workspace()).squash(message, onto) });
}

/** `text` is Markdown in which outside text is inert already. The marker is how we know not to say it again. */
export function say({ number }: Patient, text: string, marker: Pick<Marker, "step" | "answers">): Recipe<void> {
  return perform({
    name: "comment",
    async perform({ job, outbound, hostedForge }) {
      const body = fitBody(await outbound.scrub(text), { task: job.task, job: job.id, ...marker });
      await (await hostedForge()).ensureComment(job.repo, number, body);
    },
  });
}

/** Closes it and says why. Its branch stays, so that it can be reopened. */
export function* retire(patient: Patient, why: string): Recipe {
  const held = yield* perform({
    name: "retire",
    async perform(context) {
      const forge = await context.hostedForge();
      const live = await forge.getPullRequest(context.job.repo, patient.number);
      const text = live.body.replace(MARKER, "").trim();
      const body = fitBody(text, { ...patient.marker, retired: true });
      if (live.state === "closed" && live.body === body) return undefined;
      const gone = await outOfHands(context, patient);
      if (!gone) await forge.updateItem(context.job.repo, live, { body, state: "closed" });
      return gone;
    },
  });
  if (held) return held;
  yield* say(patient, `${why} Reopen it if you want it after all.`, { step: "retire" });
  return { outcome: "updated", url: patient.url, reason: `Closed. ${why}` };
}
