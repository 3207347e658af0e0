import type { Task } from "../../../config/task-schema.ts";
import { codeBlock, inertLine } from "../../../outbound/markdown.ts";
import type { Vetted } from "../../../pipeline/develop.ts";
import { paragraphs } from "../../../pipeline/prompts.ts";
import { type Delivery, deliver } from "../../../pipeline/publish/deliver.ts";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import { admitChange } from "../attention/room.ts";
import type { TaskInput } from "../recipe.ts";

const SUBJECT_LENGTH = 72;

interface Offered extends Pick<Delivery, "summary" | "shown" | "sensitive" | "afterRebase"> {
  subject: string;
  /** Markdown that belongs in the pull request, and not in the commit. */
  appendix?: string;
}

/** Delivers a task's change as its pull request. */
export function* offer(
  { task, bounds, titlePrefix, origin = `the task \`${task.id}\`` }: TaskInput,
  vetted: Vetted,
  { subject: text, appendix, ...delivery }: Offered,
): Recipe {
  const earlier = delivery.sensitive && (yield* findPrivateOffer());
  if (earlier) return { outcome: "no-changes", reason: `The same patch was offered before: ${earlier}` };
  const subject = subjectOf(text, task);
  return yield* deliver({
    ...delivery,
    vetted,
    bounds,
    branch: `nightshift/${task.id}`,
    title: `${titlePrefix} ${subject}`.trim(),
    message: paragraphs(subject, delivery.summary !== subject && delivery.summary),
    footer: paragraphs(appendix, `<sub>Made by Nightshift for ${origin}.</sub>`),
    admit: admitChange,
  });
}

/** The local report that holds this very diff. What stays off the forge has no pull request to be known by. */
function findPrivateOffer(): Recipe<string | undefined> {
  return perform({
    name: "private-offers",
    async perform({ job, localForge, outbound, workspace }) {
      const diff = await outbound.scrub(codeBlock(await (await workspace()).diff(), "diff"));
      return (await localForge.listOffers(job.repo)).find(({ body }) => body.includes(diff))?.url;
    },
  });
}

function subjectOf(text: string, task: Task): string {
  const [sentence = ""] = text.trim().split(/\.\s|\n/, 1);
  const line = sentence.replace(/\.$/, "") || task.name;
  return inertLine(
    line.length > SUBJECT_LENGTH ? `${line.slice(0, SUBJECT_LENGTH - 1).replace(/\s+\S*$/, "")}…` : line,
  );
}
