import { codeSpan, inert, inertLine } from "../../outbound/markdown.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import { approvalAnswer, type IssuePlanAnswer, issuePlanAnswer, type Plan } from "./answers.ts";
import { buildsNothing, type IssueType, isOnlyAnswered, typeOf } from "./labels.ts";
import { keepLocally } from "./local-report.ts";
import { describeRelations, findPeers, relate, toLinks } from "./overlap.ts";
import { approvalPrompt, describeTicket, planPrompt, type Surroundings } from "./prompts.ts";
import { defectsIn, propose } from "./proposals.ts";
import type { TurnResult } from "./recipe.ts";
import { remember, type Saying, type Scene, say, show, startFrom } from "./scene.ts";

const MAX_LISTED_ISSUES = 100;

/** Whether replies other than `go` approve the plan. Anything but a plain yes is a no. */
export function* weigh(scene: Scene): Recipe<boolean> {
  if (!scene.plan || !(yield* show(scene, "thinking"))) return false;
  const prompt = approvalPrompt(scene, scene.plan);
  const reply = yield* ask({ step: "plan", name: "read-reply", prompt, answer: approvalAnswer, access: "read" });
  return reply.answer?.approved === true;
}

/** Reads the thread and the code, and posts questions, an answer or a plan. */
export function* plan(scene: Scene): Recipe<TurnResult> {
  const status = isOnlyAnswered(scene.type?.name) ? "answering" : scene.next === 1 ? "thinking" : "planning";
  if (!(yield* show(scene, status))) return null;
  yield* startFrom();
  const surroundings = yield* lookAround(scene);
  const reply = yield* ask({
    step: "plan",
    prompt: planPrompt(scene, surroundings),
    answer: issuePlanAnswer,
    access: "read",
    plugins: scene.outfit.plugins,
  });
  if ("trouble" in reply)
    return { outcome: "error", reason: `The agent gave no plan: ${reply.trouble}`, kind: "unplanned" };

  const { answer } = reply;
  const label = surroundings.typeLabels.find((name) => typeOf(name) === typeOf(answer.type ?? ""));
  const isNewLabel = label !== undefined && label !== scene.chosenType;
  const saying = yield* respond(
    scene,
    answer,
    label ? typeOf(label) : scene.type?.given ? scene.type.name : undefined,
    surroundings,
  );
  const filed = yield* propose(scene, defectsIn(answer));
  if (isNewLabel) yield* applyType(scene, label);
  const chosen = isNewLabel && `I labelled this ${codeSpan(label)}. If you change the label, your choice stands.`;
  const facts = { ...saying.facts, type: label };
  return yield* say(scene, { kind: saying.kind, body: paragraphs(chosen, saying.body, filed), facts });
}

function* respond(
  scene: Scene,
  answer: IssuePlanAnswer,
  type: IssueType | undefined,
  { peers, openIssues }: Surroundings,
): Recipe<Saying> {
  const shown = (body: string): Recipe<string> => unlessSensitive(scene, answer, body);
  const questions = (answer.questions ?? []).filter((question) => question.trim());
  if (questions.length > 0) return { kind: "question", body: yield* shown(numbered(questions)) };

  const tickets = answer.tickets?.length ? answer.tickets : answer.steps.map((title) => ({ title }));
  if (tickets.length === 0 || isOnlyAnswered(type) || buildsNothing(type)) {
    const original = openIssues.find(({ number }) => number === answer.duplicate_of);
    const text = yield* shown(inert(answer.description) || numbered(answer.steps));
    return { kind: "answer", body: paragraphs(text, original && `See #${original.number}.`) };
  }

  const lifts = [...new Set(answer.lifts)].filter((rule) => rule !== "size");
  const { description: spec, title, files, sensitive } = answer;
  const planned: Plan = { spec, title, tickets, separate: tickets === answer.tickets, lifts, sensitive };
  const relations = relate(peers, files, answer.after ?? []);
  const needs = relations.flatMap((relation) => (relation.after && relation.issue) || []);
  yield* remember(scene, { plan: { ...planned, comment: scene.next }, files, needs });
  // What the approval covers comes first, where the forge's limit on length cannot cut it.
  const body = paragraphs(
    "Reply `go` to have this built, or say what to change.",
    lifts.length > 0 && `**Approving it lifts these rules:** ${lifts.map(codeSpan).join(", ")}.`,
    describeRelations(relations),
    yield* shown(
      paragraphs(
        spec.trim() && `## Spec\n\n${inert(spec)}`,
        `## Tickets\n\n${tickets.map((ticket, index) => inertLine(describeTicket(ticket, index))).join("\n")}`,
        files.length > 0 && `Files: ${files.map(codeSpan).join(", ")}`,
      ),
    ),
  );
  return { kind: "plan", body, facts: { lifts, sensitive, links: toLinks(relations) } };
}

function numbered(lines: readonly string[]): string {
  return lines.map((line, index) => `${index + 1}. ${inertLine(line)}`).join("\n");
}

export function* unlessSensitive(scene: Scene, { sensitive }: { sensitive?: boolean }, body: string): Recipe<string> {
  if (!sensitive) return body;
  const report = { name: `comment-${scene.next}`, title: inertLine(scene.title), body };
  yield* perform({ name: "report", perform: (context) => keepLocally(context, report) });
  return "What I have to say is sensitive, so it is in Nightshift's `reports` folder and not here.";
}

function lookAround({ number, type, chosenType }: Scene): Recipe<Surroundings> {
  return perform({
    name: "look-around",
    async perform(context) {
      const { repo } = context.job;
      const forge = await context.hostedForge();
      // Taking our label off is a person's choice too.
      const isOurs = !type?.given && (chosenType === undefined || type !== undefined);
      const labels = isOurs ? await forge.listLabels(repo) : [];
      const others = (await forge.listOpenIssues(repo)).filter((issue) => issue.number !== number);
      return {
        typeLabels: labels.map(({ name }) => name).filter(typeOf),
        peers: await findPeers(context, number),
        openIssues: others.slice(0, MAX_LISTED_ISSUES).map(({ number, title }) => ({ number, title })),
      };
    },
  });
}

function applyType({ number, chosenType }: Scene, label: string): Recipe<void> {
  return perform({
    name: "label",
    async perform({ hostedForge, job }) {
      await (await hostedForge()).changeLabels(job.repo, number, {
        add: [label],
        remove: chosenType ? [chosenType] : [],
      });
    },
  });
}
