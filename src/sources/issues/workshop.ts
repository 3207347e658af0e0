import type { Offer } from "../../forge/forge.ts";
import type { Ending } from "../../model/job.ts";
import { catchUp } from "../../pipeline/conflicts.ts";
import {
  type Developed,
  describeChecks,
  develop,
  type Rejection,
  reviewChange,
  type Vetted,
  vet,
} from "../../pipeline/develop.ts";
import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import { type Baseline, takeBaseline } from "../../pipeline/proof.ts";
import { type Delivery, deliver } from "../../pipeline/publish/deliver.ts";
import { perform, type Recipe, type StepContext } from "../../pipeline/step.ts";
import type { Bounds } from "../../pipeline/steps/inspect.ts";
import { proveByFailingTest } from "../catalogue/proofs/failing-test.ts";
import { currentHead } from "../catalogue/proofs/trees.ts";
import { findManagers, writeLockfiles } from "../catalogue/updates/updates.ts";
import { type BuildAnswer, buildAnswer } from "./answers.ts";
import { openTray } from "./attachments.ts";
import type { Link } from "./comments.ts";
import { subjectFor } from "./convention.ts";
import { isOpenAndLabelled } from "./labels.ts";
import { memoriesOf, taskOf } from "./memory.ts";
import { describeRelations, findPeers, type Relation, relate, toLinks } from "./overlap.ts";
import { buildBrief, houseRules } from "./prompts.ts";
import { type Scene, startFrom } from "./scene.ts";

/** What building and updating share. */
export interface Workshop {
  scene: Scene;
  /** The commit that the turn started on. */
  start: string;
  brief: string;
  bounds: Bounds;
  rules: string;
  tray: string;
  agent: { plugins: string[]; mounts: { writable: string[] } };
  subject(title: string | undefined, fallback: string): string;
}

/** A change that has passed the rules, the checks and a review. */
export type Ready = Vetted & Partial<Pick<Developed<BuildAnswer>, "answer" | "shown" | "sensitive">>;

export function* openWorkshop(scene: Scene): Recipe<Workshop> {
  const { head, subjects } = yield* startFrom(scene.pull?.branch);
  const tray = yield* openTray(scene);
  const convention = { subjects, instructed: scene.outfit.instructions !== "", type: scene.type?.name };
  return {
    ...{ scene, tray, start: head, brief: buildBrief(scene), rules: houseRules(scene, subjects, tray) },
    bounds: { maxLines: Number.MAX_SAFE_INTEGER, lifted: ["size", ...(scene.plan?.lifts ?? [])] },
    agent: { plugins: scene.outfit.plugins, mounts: { writable: [tray] } },
    subject: (title, fallback) => subjectFor(title, fallback, convention),
  };
}

export function make(
  workshop: Workshop,
  baseline: Baseline,
  guidance: string,
  complete?: (answer: BuildAnswer | undefined) => Recipe<Rejection | undefined>,
): Recipe<Ready | Rejection> {
  const { scene, brief, bounds, agent, rules } = workshop;
  return develop({
    ...{ brief, bounds, agent, baseline, rounds: scene.rounds, answer: buildAnswer },
    guidance: paragraphs(guidance, rules),
    *complete(answer) {
      const stopped = complete && (yield* complete(answer));
      return stopped ?? (bounds.lifted.includes("dependencies") ? yield* relock(baseline) : undefined);
    },
    prove: (answer, vetted) => reproduce(scene, vetted, baseline, answer),
  });
}

/** The agent has no network, so it edits the manifests and the package manager follows. */
function* relock({ setup }: Baseline): Recipe<Rejection | undefined> {
  const { managers } = yield* findManagers();
  return yield* writeLockfiles(
    managers.flatMap((manager) => manager.refresh([])),
    setup,
  );
}

function* reproduce(
  { type }: Scene,
  vetted: Vetted,
  baseline: Baseline,
  answer?: BuildAnswer,
): Recipe<Rejection | { shown: string }> {
  return type?.name === "bug" ? yield* proveByFailingTest(answer?.command, vetted, baseline) : { shown: "" };
}

/** Moves the work to the newest base. Null when it was there already. */
export function* moveUp({ brief }: Workshop): Recipe<{ head: string; resolved: string[] } | Rejection | null> {
  const before = yield* currentHead();
  const caught = yield* catchUp(brief);
  if ("ending" in caught) return caught;
  const head = yield* currentHead();
  return head === before ? null : { head, ...caught };
}

/** Checks and reviews work that has moved to a newer base, and has it adapted where it no longer fits. */
export function* refit(workshop: Workshop, earlier?: BuildAnswer): Recipe<Ready | Rejection> {
  const baseline = yield* takeBaseline();
  const vetted = yield* vet(baseline, workshop.bounds);
  const judged = "ending" in vetted ? vetted : yield* judge(workshop, vetted, baseline, earlier);
  if (!("ending" in judged) || !judged.feedback) return judged;
  const guidance = `The change is in the working tree, moved onto a newer base. Adapt it:\n${quoted("feedback", judged.feedback)}`;
  return yield* make(workshop, baseline, guidance);
}

function* judge(
  { scene, brief, agent }: Workshop,
  vetted: Vetted,
  baseline: Baseline,
  answer?: BuildAnswer,
): Recipe<Ready | Rejection> {
  const own = yield* reproduce(scene, vetted, baseline, answer);
  if ("ending" in own) return own;
  const checks = paragraphs(describeChecks(vetted.proof), own.shown);
  const review = yield* reviewChange({ brief, baseline, agent }, checks, answer?.summary ?? scene.pull?.summary);
  if (review.passed) return { ...vetted, ...own, sensitive: review.sensitive };
  const feedback = paragraphs(review.feedback, ...review.issues) || "The review failed.";
  return { ending: { outcome: "review-failed", reason: `On the newer base: ${feedback}` }, feedback };
}

export interface Offered {
  pull: number;
  links: Link[];
  /** Markdown that names the other changes. */
  order: string;
}

/** Opens or updates the pull request. `summary` is inert already. */
export function* offer(
  workshop: Workshop,
  ready: Ready,
  words: Pick<Delivery, "title" | "message" | "onto" | "summary">,
): Recipe<Offered | Ending> {
  const { scene, bounds, start } = workshop;
  const relations = yield* findRelations(scene);
  const order = describeRelations(relations);
  const ending = yield* deliver({
    ...words,
    ...{ bounds, vetted: ready, shown: ready.shown },
    summary: paragraphs(`Closes #${scene.number}`, order, words.summary),
    branch: scene.pull?.branch ?? `nightshift/${taskOf(scene.number)}`,
    replaces: scene.pull && { number: scene.pull.number, head: start },
    sensitive: ready.sensitive || scene.plan?.sensitive,
    admit: (context, offers) => admit(context, scene, offers),
    *afterRebase(vetted, baseline) {
      const judged = yield* judge(workshop, vetted, baseline, ready.answer);
      return "ending" in judged ? judged.ending : undefined;
    },
  });
  if (ending.outcome !== "pr" && ending.outcome !== "updated") return ending;
  const pull = Number(ending.url?.split("/").at(-1));
  yield* noteChecked(scene, { pull, relations, pushed: ending.branch !== undefined });
  return { pull, order, links: toLinks(relations) };
}

async function admit({ hostedForge, job }: StepContext, scene: Scene, offers: Offer[]): Promise<Ending | undefined> {
  if (!isOpenAndLabelled(await (await hostedForge()).getItem(job.repo, scene.number)))
    return { outcome: "no-changes", reason: "The issue was closed or unlabelled." };
  const live = offers.find(({ kind, state, marker }) => kind === "pr" && state === "open" && marker.task === job.task);
  if (scene.pull) return live ? undefined : { outcome: "no-changes", reason: "The pull request is no longer open." };
  // An earlier job was stopped between opening it and saying so.
  return live && { outcome: "pr", url: live.url };
}

function findRelations({ number, links }: Scene): Recipe<Relation[]> {
  return perform({
    name: "overlap",
    async perform(context) {
      const workspace = await context.workspace();
      const { base, head } = workspace.position();
      const files = await workspace.git.fields(["diff", "-z", "--name-only", "--no-renames", base, head]);
      const needs = links.filter(({ after, landed }) => after && !landed).map((link) => link.number);
      const found = relate(await findPeers(context, number), files, needs);
      // What is needed stays needed, even if it is not under way just now.
      const idle = needs.filter((needed) => !found.some((one) => one.number === needed || one.issue === needed));
      return [...found, ...idle.map((needed) => ({ number: needed, after: true, shared: [] }))];
    },
  });
}

/** Records what the pull request now stands on, and tells the changes that overlap or need it. */
export function noteChecked(
  scene: Scene,
  offered?: { pull: number; relations: Relation[]; pushed: boolean },
): Recipe<void> {
  return perform({
    name: "remember",
    async perform({ store, job, workspace }) {
      const memories = memoriesOf(store.state, job.repo.name);
      const caughtUp = scene.links.filter(({ landed }) => landed).map(({ number }) => number);
      const { base, head } = (await workspace()).position();
      memories.update(scene.number, { caughtUp, files: undefined, base });
      if (!offered) return;
      memories.update(scene.number, { head: offered.pushed ? head : undefined });
      for (const [issue, { needs = [], later = [] }] of memories.all()) {
        const isAffected =
          needs.includes(scene.number) || offered.relations.some((one) => one.issue === issue && one.shared.length > 0);
        if (isAffected && !later.some(({ pull }) => pull === offered.pull))
          memories.update(issue, { later: [...later, { pull: offered.pull, issue: scene.number }] });
      }
    },
  });
}
