import { isAbsolute, relative } from "node:path";
import * as z from "zod";
import type { Snapshot } from "../../model/snapshot.ts";
import { refuseFullDisk } from "../../workspace/files.ts";
import { implementAnswer, toJsonSchema } from "../answers.ts";
import { relevantRanges } from "../excerpt.ts";
import { quoted } from "../prompts.ts";
import { type AgentOrder, Pause, perform, type Recipe, type StepContext } from "../step.ts";
import { prepareCheckout, type Setup } from "./install.ts";

const MAX_INSTRUCTION_LENGTH = 24_000;
const MAX_ANSWER_LENGTH = 250_000;

export interface Question<Answer> extends Pick<AgentOrder, "mounts" | "plugins" | "limits" | "provider"> {
  /** What the agent is told that the step is: `plan`, `implement`, `review`, `analyse`. */
  step: string;
  /** The journal's name for it, where that should say more. */
  name?: string;
  /** A function can add what is too large for the journal, such as the diff. */
  prompt: string | ((context: StepContext) => Promise<string>);
  answer: z.ZodType<Answer>;
  /** `edit` commits what the agent leaves. `scratch` lets it write, and throws that away. */
  access: "read" | "edit" | "scratch";
  /** The dependencies to have installed. */
  setup?: Setup;
}

export type Reply<Answer> =
  /** `ignored` are the files that it says it edited and that git leaves out of the change. */
  | { answer: Answer; ignored?: string[] }
  /** `limit` names what ended the run. Without it, the agent ended by itself with nothing usable. */
  | { answer?: undefined; trouble: string; limit?: string; ranges?: string };

/** Asks an agent in a fresh context. It gets one more try if it gives no usable answer, or rereads one file in vain. */
export function* ask<Answer>(question: Question<Answer>): Recipe<Reply<Answer>> {
  const first = yield* attempt(question, "");
  if (!("trouble" in first)) return first;
  if (first.ranges !== undefined) {
    const advice = `An earlier try was stopped: ${first.trouble}. Work from these line ranges, and read only small ranges besides.`;
    return yield* attempt(question, `${advice}\n${quoted("line-ranges", first.ranges)}`);
  }
  if (first.limit) return first;
  const kept = question.access === "edit" ? " Its edits are still in the checkout." : "";
  return yield* attempt(
    question,
    `An earlier try gave no usable answer (${first.trouble}).${kept} End with the JSON object.`,
  );
}

function attempt<Answer>(question: Question<Answer>, advice: string): Recipe<Reply<Answer>> {
  const { step, name = step, answer: schema, access, setup, prompt: wording, ...options } = question;
  return perform({
    name,
    spends: true,
    async perform(context): Promise<Reply<Answer> | Pause> {
      const workspace = await context.workspace();
      const { base, head } = workspace.position();
      const checkout = await prepareCheckout(context, { setup, treeish: head });
      const prompt = [typeof wording === "string" ? wording : await wording(context), advice].join("\n\n").trim();
      checkout.distrust();
      if (access !== "read") checkout.soil();
      const result = await context.runAgent({
        ...options,
        step,
        prompt,
        repoInstructions: await instructionsIn(await workspace.snapshot(base)),
        answerSchema: toJsonSchema(schema),
        checkout: checkout.dir,
        access: access === "read" ? "read" : "write",
        home: checkout.home,
        scratch: await checkout.freshScratch(),
        transcriptFile: context.evidenceFile("transcript.log"),
      });
      if (result instanceof Pause) return result;
      refuseFullDisk(checkout.dir, result.end === "no-answer" ? result.detail : "");
      if (access === "edit") await workspace.checkpoint(name);

      if (result.end === "stopped")
        return { trouble: await context.outbound.scrub(result.detail), limit: result.limit };
      if (result.end === "no-answer") return { trouble: await context.outbound.scrub(result.detail) };
      if (result.end === "rereading") {
        const path = isAbsolute(result.path) ? relative(checkout.dir, result.path) : result.path;
        const content = await (await workspace.snapshot(workspace.position().head)).read(path);
        return {
          trouble: await context.outbound.scrub(result.detail),
          limit: "rereading",
          ranges: relevantRanges(path, content ?? "", prompt),
        };
      }
      if (JSON.stringify(result.answer).length > MAX_ANSWER_LENGTH)
        return { trouble: `The answer is too long: the limit is ${MAX_ANSWER_LENGTH} characters` };
      // Before anything else is done to the text, since making it inert could hide a secret from the patterns.
      const parsed = schema.safeParse(await context.outbound.scrubData(result.answer));
      if (!parsed.success) return { trouble: z.prettifyError(parsed.error).replace(/\s+/g, " ").slice(0, 500) };
      const claimed = implementAnswer.shape.files_modified.parse(Object(parsed.data).files_modified);
      const ignored = access === "edit" && claimed.length > 0 ? await checkout.ignored(claimed) : [];
      return { answer: parsed.data, ...(ignored.length > 0 && { ignored }) };
    },
  });
}

/** From the base's objects, so that neither a symlink nor an earlier step can supply other text. */
async function instructionsIn(base: Snapshot): Promise<string> {
  const texts = await Promise.all(["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"].map((path) => base.read(path)));
  return [...new Set(texts.filter(Boolean))].join("\n\n").slice(0, MAX_INSTRUCTION_LENGTH);
}
