import { count } from "../../model/words.ts";
import { inert } from "../../outbound/markdown.ts";
import { describeBounds, type Rejection } from "../../pipeline/develop.ts";
import { implementPrompt, paragraphs } from "../../pipeline/prompts.ts";
import { takeBaseline } from "../../pipeline/proof.ts";
import type { Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { type BuildAnswer, buildAnswer, type Ticket } from "./answers.ts";
import { attach } from "./attachments.ts";
import { withoutTrailers } from "./convention.ts";
import { describeTicket } from "./prompts.ts";
import { defectsIn, propose } from "./proposals.ts";
import type { TurnResult } from "./recipe.ts";
import { type Scene, say, show } from "./scene.ts";
import { make, moveUp, offer, openWorkshop, refit } from "./workshop.ts";

const TEST_FIRST =
  "This is a bug. First write a test that fails because of it, where the repo's checks run it, and only then the fix. " +
  "The test is run on the code with and without the fix.";

/** Builds the approved plan, and opens its pull request. */
export function* build(approved: Scene): Recipe<TurnResult> {
  if (!(yield* show(approved, "building"))) return null;
  const { tickets = [], separate, title } = approved.plan ?? {};
  const isNew = Boolean(approved.facts.answers?.length);
  const size = tickets.length > 0 ? count(tickets.length, "ticket") : "the plan";
  if (isNew && !(yield* say(approved, { kind: "building", body: `Approved. I am building ${size}.` }))) return null;
  const scene = { ...approved, next: approved.next + Number(isNew) };
  const answers: (BuildAnswer | undefined)[] = [];
  const isSensitive = (): boolean => scene.plan?.sensitive === true || answers.some((answer) => answer?.sensitive);
  function* failed({ ending }: Rejection): Recipe<TurnResult> {
    const note = yield* propose(scene, defectsIn(...answers));
    return { ...ending, scene, note, sensitive: isSensitive() };
  }

  const workshop = yield* openWorkshop(scene);
  const { brief, bounds, rules, agent } = workshop;
  const baseline = yield* takeBaseline();
  const approach = scene.type?.name === "bug" && TEST_FIRST;
  const earlier = separate ? tickets.slice(0, -1) : [];
  for (const [index, ticket] of earlier.entries()) {
    const guidance = paragraphs(approach, onlyTicket(ticket, index), rules);
    const prompt = implementPrompt({ brief, guidance, bounds: describeBounds(bounds, baseline) });
    const { setup } = baseline;
    const reply = yield* ask({
      ...agent,
      step: "implement",
      name: "ticket",
      prompt,
      setup,
      answer: buildAnswer,
      access: "edit",
    });
    answers.push(reply.answer);
    if ("trouble" in reply) return yield* failed({ ending: { outcome: "error", reason: reply.trouble } });
    if (reply.answer.blocked) return yield* failed({ ending: { outcome: "blocked", reason: reply.answer.blocked } });
    if (!(yield* show(scene, "building"))) return null;
  }

  const last = earlier.length > 0 && tickets.at(-1);
  const guidance = last
    ? `${onlyTicket(last, earlier.length)}\nIt is the last, so sum up the whole change, and mend any part of it that is sent back.`
    : "Build the approved plan, in its order.";
  // biome-ignore lint/correctness/useYield: it only listens in
  let ready = yield* make(workshop, baseline, paragraphs(approach, guidance), function* (answer) {
    answers.push(answer);
    return undefined;
  });
  if ("ending" in ready) return yield* failed(ready);
  const { answer, sensitive } = ready;
  const moved = yield* moveUp(workshop);
  if (moved && "ending" in moved) return yield* failed(moved);
  if (moved) ready = yield* refit(workshop, answer);
  if ("ending" in ready) return yield* failed(ready);

  const subject = workshop.subject(answer?.title || title, scene.title);
  const summary = inert(withoutTrailers((ready.answer ?? answer)?.summary ?? ""));
  const offered = yield* offer(
    workshop,
    { ...ready, answer: ready.answer ?? answer, sensitive: sensitive || ready.sensitive || isSensitive() },
    { title: subject, message: paragraphs(subject, summary), summary },
  );
  if ("outcome" in offered) return yield* failed({ ending: offered });
  const { pull, links, order } = offered;
  const body = paragraphs(
    `#${pull} is open for review. Comment there or here to have it changed.`,
    order,
    yield* attach(scene, workshop.tray, pull),
    yield* propose(scene, defectsIn(...answers)),
  );
  return yield* say(scene, { kind: "opened", body, facts: { pull, links } });
}

function onlyTicket(ticket: Ticket, index: number): string {
  return `The tickets before this one are in the working tree. Build only this one:\n${describeTicket(ticket, index)}`;
}
