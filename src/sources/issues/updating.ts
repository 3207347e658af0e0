import { codeSpan, inert } from "../../outbound/markdown.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import { takeBaseline } from "../../pipeline/proof.ts";
import type { Recipe } from "../../pipeline/step.ts";
import { currentHead } from "../catalogue/proofs/trees.ts";
import type { BuildAnswer } from "./answers.ts";
import { attach } from "./attachments.ts";
import { withoutTrailers } from "./convention.ts";
import { unlessSensitive } from "./planning.ts";
import { defectsIn, propose } from "./proposals.ts";
import type { TurnResult } from "./recipe.ts";
import { type Scene, say, show } from "./scene.ts";
import { make, moveUp, noteChecked, offer, openWorkshop, type Ready, refit, type Workshop } from "./workshop.ts";

type Moved = { head: string; resolved: string[] } | null;

/** Changes the open pull request as maintainers' comments ask, or answers them. */
export function* update(scene: Scene): Recipe<TurnResult> {
  if (!(yield* show(scene, "updating"))) return null;
  const workshop = yield* openWorkshop(scene);
  const moved = scene.pull?.behind ? yield* moveUp(workshop) : null;
  if (moved && "ending" in moved) return moved.ending;

  const guidance = paragraphs(
    "The plan is built: its pull request is in the working tree. Deal with these new comments, and say in `reply` " +
      "what you changed. If they ask for no change, make none and answer there.",
    scene.replies,
  );
  const answers: (BuildAnswer | undefined)[] = [];
  const ready = yield* make(workshop, yield* takeBaseline(), guidance, function* (answer) {
    answers.push(answer);
    return (yield* currentHead()) === workshop.start ? { ending: { outcome: "no-changes" } } : undefined;
  });
  if (!("ending" in ready)) return yield* push(workshop, ready, moved);

  const note = yield* propose(scene, defectsIn(...answers));
  const answer = answers.at(-1);
  const sensitive = scene.plan?.sensitive || answers.some((one) => one?.sensitive);
  if (ready.ending.outcome !== "no-changes" || !answer) return { ...ready.ending, note, sensitive };
  const reply = yield* unlessSensitive(scene, { sensitive }, inert(answer.reply || answer.summary));
  const attached = scene.pull && (yield* attach(scene, workshop.tray, scene.pull.number));
  return yield* say(scene, { kind: "replied", body: paragraphs(reply, "I changed nothing.", attached, note) });
}

/** Brings the pull request onto a base that has taken in an overlapping change, or that it conflicts with. */
export function* rebase(scene: Scene): Recipe<TurnResult> {
  if (!(yield* show(scene, "updating"))) return null;
  const workshop = yield* openWorkshop(scene);
  if (workshop.start !== scene.pull?.head)
    return { outcome: "blocked", reason: "Someone has just pushed to the branch." };
  const moved = yield* moveUp(workshop);
  if (!moved) {
    yield* noteChecked(scene);
    return null;
  }
  if ("ending" in moved) return moved.ending;
  const ready = yield* refit(workshop);
  return "ending" in ready ? ready.ending : yield* push(workshop, ready, moved);
}

function* push(workshop: Workshop, ready: Ready, moved: Moved): Recipe<TurnResult> {
  const { scene } = workshop;
  const { answer } = ready;
  const onto = moved?.head ?? workshop.start;
  const reply = answer && inert(withoutTrailers(answer.reply || answer.summary));
  const title = workshop.subject(
    answer?.title,
    scene.act === "rebase" ? "Adapt to the newer base" : "Follow the review",
  );
  const offered = yield* offer(workshop, ready, {
    ...{ title, onto },
    message: (yield* currentHead()) === onto ? undefined : paragraphs(title, reply),
    summary: answer?.summary ? inert(withoutTrailers(answer.summary)) : (scene.pull?.summary ?? ""),
  });
  if ("outcome" in offered) return offered;
  const body = paragraphs(
    moved !== null && describeMove(scene, moved.resolved),
    reply,
    `#${offered.pull} is checked, reviewed and pushed again.`,
    offered.order,
    yield* attach(scene, workshop.tray, offered.pull),
    yield* propose(scene, defectsIn(answer)),
  );
  return yield* say(scene, { kind: "updated", body, facts: { links: offered.links } });
}

function describeMove({ links }: Scene, resolved: readonly string[]): string {
  const landed = links.filter(({ fresh }) => fresh).map(({ number }) => `#${number}`);
  const conflicts =
    resolved.length > 0 ? `I resolved conflicts in ${resolved.map(codeSpan).join(", ")}.` : "Nothing conflicted.";
  return `Rebased on the newer base${landed.length > 0 ? `, after ${landed.join(" and ")}` : ""}. ${conflicts}`;
}
