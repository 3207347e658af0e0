import type { Ending, Job } from "../../model/job.ts";
import { inert } from "../../outbound/markdown.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { build } from "./building.ts";
import type { Kind } from "./comments.ts";
import { plan, weigh } from "./planning.ts";
import { listen, type Made, type Posted, type Scene, say, show } from "./scene.ts";
import { readThread } from "./thread.ts";
import { decide } from "./turn.ts";
import { rebase, update } from "./updating.ts";

export interface IssueInput {
  number: number;
}

/** What a turn posted last, if anything, or why it failed. `scene` is the turn's, if it has commented already. */
export type TurnResult = Posted | null | (Ending & { scene?: Scene; kind?: Kind; note?: string; sensitive?: boolean });

const MAX_SHOWN_REASON = 3000;

/**
 * A conversation, as far as its next push, or a turn that fails and ends in a question. Whatever the thread calls for
 * after that starts the next job.
 */
export function* issueRecipe({ input, repo }: Job<IssueInput>): Recipe {
  let posted: Posted | undefined;
  let made: Made | undefined;
  for (;;) {
    const heard = yield* listen(input.number, posted, made);
    if ("outcome" in heard) return heard;
    const result = yield* takeTurn(heard);
    if (result && "outcome" in result) {
      const { scene = heard, kind = "stuck", note, sensitive, ...ending } = result;
      // An error can name this machine's paths.
      const isPrivate =
        ending.outcome === "error" || (ending.outcome !== "report" && (sensitive || scene.plan?.sensitive));
      const reason = isPrivate ? "" : inert(ending.reason?.slice(0, MAX_SHOWN_REASON) ?? "");
      const body = paragraphs(
        "I could not finish this.",
        reason,
        note,
        `How should I go on? Reply, or say \`go\` to have me try again. \`nightshift logs ${repo.name}#${scene.number}\` has the details.`,
      );
      yield* say(scene, { kind, body });
      yield* show(scene, "needs you");
      return ending;
    }
    posted = result ?? undefined;
    if (posted?.kind === "opened") made = "pr";
    if (posted?.kind === "updated") made ??= "updated";
  }
}

function* takeTurn(scene: Scene): Recipe<TurnResult> {
  switch (scene.act) {
    case "warn": {
      const body =
        "This issue has been edited since it was labelled, and I cannot tell that an allowed user did it. " +
        "Read it again, then reply `go` or say what to change. Until then I do nothing.";
      return yield* say(scene, { kind: "edited", body });
    }
    case "decline":
      return yield* say(scene, {
        kind: "declined",
        body: `This is labelled \`${scene.type?.name}\`, so I build nothing.`,
      });
    case "resume":
      return yield* say(scene, { kind: "replied", body: "Approved again. The pull request goes on." });
    case "weigh":
      return yield* ((yield* weigh(scene)) ? build : plan)(scene);
    case "merge":
      return yield* merge(scene);
    default:
      return yield* { plan, build, update, rebase }[scene.act](scene);
  }
}

function* merge(scene: Scene): Recipe<TurnResult> {
  const { pull, number } = scene;
  if (!pull || !(yield* show(scene, "merging"))) return null;
  const refusal = yield* perform({
    name: "auto-merge",
    // One at a time, and on a fresh reading: another lane's merge may have put this one behind.
    perform: (context) =>
      context.publishing(async () => {
        const { repo } = context.job;
        const forge = await context.hostedForge();
        const issue = await forge.getItem(repo, number);
        const thread = issue && (await readThread(context, repo, issue));
        if (!thread?.pull || decide(thread).act !== "merge") return null;
        const result = await forge.merge(repo, pull.number, thread.pull.head);
        return result.outcome === "refused" ? result.reason : null;
      }),
  });
  if (refusal === null) return null;
  const body = paragraphs(inert(refusal), "I try again after the next review or comment.");
  return yield* say(scene, { kind: "unmerged", body });
}
