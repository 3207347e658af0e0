import type { Position } from "../../model/job.ts";
import { inertLine } from "../../outbound/markdown.ts";
import { implementAnswer } from "../../pipeline/answers.ts";
import { describeBounds, type Rejection, type Vetted, vet } from "../../pipeline/develop.ts";
import { implementPrompt, paragraphs, quoted } from "../../pipeline/prompts.ts";
import type { Baseline } from "../../pipeline/proof.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import type { Bounds } from "../../pipeline/steps/inspect.ts";
import { failureFingerprint, isStuck } from "../../report/gate/index.ts";
import type { AuditTask } from "./auditor.ts";
import type { Attempt } from "./cycle.ts";

const PATCH_LENGTH = 20_000;

/** The size limit holds for each task, and not for the audit's work as a whole. */
export const WHOLE_BOUNDS: Bounds = { maxLines: 0, lifted: ["size"] };

/** What all tasks of an audit share. */
export interface Workshop {
  brief: string;
  specPath: string;
  baseline: Baseline;
  rounds: number;
  maxLines: number;
}

/** The last commit that passed. Before the first, there is no `vetted`. */
export interface Standing {
  head: string;
  vetted?: Vetted;
}

export interface Execution {
  attempt: Attempt;
  standing: Standing;
  sensitive: boolean;
}

/** Does one task, and commits it if the rules and checks pass. Otherwise nothing of it stays. */
export function* execute(
  task: AuditTask,
  { cycle, standing, memory }: { cycle: string; standing: Standing; memory: string },
  workshop: Workshop,
): Recipe<Execution> {
  const { brief, baseline, maxLines, specPath } = workshop;
  const bounds = `${describeBounds({ maxLines, lifted: [] }, baseline)} Never edit the spec, ${specPath}.`;
  const guidance = paragraphs("Do this one task.", quoted("task", paragraphs(task.title, task.what)), memory);
  let last: (Rejection & { patch: string }) | undefined;
  let sensitive = false;
  let reason = "";

  for (let round = 1; round <= workshop.rounds; round++) {
    const prompt = implementPrompt({ brief, guidance, bounds, feedback: last?.feedback });
    const reply = yield* ask({
      step: "implement",
      prompt,
      answer: implementAnswer,
      access: "edit",
      setup: baseline.setup,
    });
    sensitive ||= reply.answer?.sensitive === true;
    reason = ("trouble" in reply ? `The agent gave no answer: ${reply.trouble}` : reply.answer.blocked) ?? "";
    if (reason) break;

    const { patch, ...size } = yield* measure(standing.head);
    const judged = refusal(size, workshop) ?? judge(yield* vet(baseline, WHOLE_BOUNDS), standing);
    if (!("ending" in judged)) {
      const head = yield* commit(`[night-shift] ${inertLine(task.title)} (${cycle})`, standing.head);
      return { attempt: { task, status: "committed", patch }, standing: { head, vetted: judged }, sensitive };
    }
    const isRepeat =
      last &&
      failureFingerprint(last.feedback ?? "") === failureFingerprint(judged.feedback ?? "") &&
      isStuck(last.patch, patch);
    reason = `${judged.ending.reason}${isRepeat ? " Two rounds were over 85% alike: a stuck loop." : ""}`;
    last = { ...judged, patch };
    if (isRepeat || !judged.feedback) break;
  }
  yield* revertTo(standing.head);
  const status = last?.ending.outcome === "checks-failed" ? "regressed" : "given-up";
  return { attempt: { task, status, reason }, standing, sensitive };
}

export function revertTo(head: string): Recipe<void> {
  return perform({
    name: "revert",
    async perform(context) {
      const workspace = await context.workspace();
      await workspace.setPosition({ ...workspace.position(), head });
    },
  });
}

function refusal(
  { paths, lines }: { paths: string[]; lines: number },
  { specPath, maxLines }: Workshop,
): Rejection | undefined {
  const refuse = (reason: string, advice: string): Rejection => ({
    ending: { outcome: "refused", reason },
    feedback: `${reason} ${advice}`,
  });
  if (paths.length === 0) return { ending: { outcome: "no-changes", reason: "Nothing was changed." } };
  // In any letter case, since the owner's file system may not tell them apart.
  if (paths.some((path) => path.toLowerCase() === specPath.toLowerCase()))
    return refuse(`The spec, ${specPath}, cannot be edited.`, "Put it back as it was.");
  return lines > maxLines ? refuse(`It changes ${lines} lines, over the limit of ${maxLines}.`, "Do less.") : undefined;
}

/** The pipeline compares with the base, where a check that an earlier task mended was still red. */
function judge(vetted: Vetted | Rejection, standing: Standing): Vetted | Rejection {
  if ("ending" in vetted) return vetted;
  const lost = vetted.proof.results.find(
    ({ verdict }, index) => verdict === "already-red" && standing.vetted?.proof.results[index]?.verdict === "fixed",
  );
  if (!lost) return vetted;
  const reason = `The change breaks ${lost.check.name}.`;
  return { ending: { outcome: "checks-failed", reason }, feedback: paragraphs(reason, lost.onChange.at(-1)?.tail) };
}

function measure(since: string): Recipe<{ paths: string[]; lines: number; patch: string }> {
  return perform({
    name: "task-diff",
    async perform(context) {
      const workspace = await context.workspace();
      const between: Position = { base: since, head: workspace.position().head };
      const changes = await workspace.changes(between);
      const lines = changes.flatMap(({ addedLines, removedLines }) => [
        ...removedLines.map((line) => `-${line}`),
        ...addedLines.map((line) => `+${line}`),
      ]);
      return {
        paths: changes.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : [path])),
        lines: lines.length,
        // No rule has seen it yet.
        patch: (await context.outbound.scrub(lines.join("\n").slice(0, 2 * PATCH_LENGTH))).slice(0, PATCH_LENGTH),
      };
    },
  });
}

function commit(subject: string, onto: string): Recipe<string> {
  return perform({
    name: "commit",
    async perform(context) {
      const workspace = await context.workspace();
      await workspace.squash(
        `${subject}\n\nNightshift-Task: ${context.job.task}\nNightshift-Job: ${context.job.id}\n`,
        onto,
      );
      return workspace.position().head;
    },
  });
}
