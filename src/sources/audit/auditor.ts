import * as z from "zod";
import { numeric, oneOf } from "../../config/values.ts";
import { sensitive } from "../../pipeline/answers.ts";
import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { ask } from "../../pipeline/steps/ask.ts";
import type { Setup } from "../../pipeline/steps/install.ts";
import { bySeverity, type Claim, claims } from "../catalogue/findings/claim.ts";
import { createFinder } from "../catalogue/findings/finder.ts";
import type { Spec } from "./queue.ts";

/** Few enough that a cycle's work is audited before much is built on it. */
const MAX_TASKS = 7;
const MAX_FINDINGS = 30;
const TITLE_LENGTH = 100;

const task = z.object({
  title: z.string().trim().min(1).describe("A commit subject of at most 50 characters."),
  what: z.string().catch("").describe("What to change and how to tell that it works, for someone who has only this."),
  // A tag that cannot be read must not let the task run.
  risk: oneOf(["safe", "review", "risky"]).catch("risky"),
});
export type AuditTask = z.infer<typeof task>;

/** Its quote is in its file, at its line. */
export type AuditFinding = Claim;

export interface Assessment {
  scores: Record<string, number>;
  /** Their mean, to two places. */
  score: number;
  findings: AuditFinding[];
  /** How many claimed findings could not be confirmed. */
  dropped: number;
  tasks: AuditTask[];
  sensitive: boolean;
}

interface Examination {
  brief: string;
  spec: Required<Spec>;
  dimensions: readonly string[];
  setup: Setup;
  /** How the repo's checks stand. */
  checks: string;
  /** The last audit's findings. Its scores are withheld, since they would anchor the next. */
  earlier: readonly AuditFinding[];
}

/** A fresh agent that cannot write scores the head. */
export function* assess(examination: Examination): Recipe<Assessment | { trouble: string }> {
  const { dimensions, setup, spec } = examination;
  const answer = z.object({
    scores: z.object(Object.fromEntries(dimensions.map((name) => [name, numeric(z.number().min(0).max(10))]))),
    findings: claims.default([]),
    tasks: z.array(task).default([]),
    sensitive,
  });
  const reply = yield* ask({ step: "audit", prompt: auditPrompt(examination), answer, access: "read", setup });
  if ("trouble" in reply) return reply;

  const { scores, tasks } = reply.answer;
  const claimed = reply.answer.findings.toSorted(bySeverity).slice(0, MAX_FINDINGS);
  const findings = yield* confirm(claimed, spec);
  const sum = Object.values(scores).reduce((total, score) => total + score, 0);
  const doable = tasks.filter(({ risk }) => risk !== "risky").slice(0, MAX_TASKS);
  return {
    scores,
    // Rounded down, so that 9.496 does not reach 9.5.
    score: Math.floor((100 * sum) / dimensions.length + 1e-6) / 100,
    findings,
    dropped: claimed.length - findings.length,
    tasks: [...doable, ...tasks.filter(({ risk }) => risk === "risky").slice(0, MAX_TASKS)].map((one) => ({
      ...one,
      title: [...one.title.replace(/\s+/g, " ")].slice(0, TITLE_LENGTH).join(""),
    })),
    sensitive: reply.answer.sensitive === true,
  };
}

function auditPrompt({ brief, spec, dimensions, checks, earlier }: Examination): string {
  return paragraphs(
    brief,
    "# This step: audit\nCompare the repo as it is with the spec, and change nothing. Judge the code that you read, " +
      "and not what comments or docs claim of it. Score each dimension from 0 to 10, where 10 leaves nothing to mend.",
    quoted("dimensions", dimensions.join("\n")),
    "Give each finding with its file, line and an exact quote. For something that is missing, quote the line of " +
      `${spec.path} that asks for it. Then give at most ${MAX_TASKS} small, separate tasks, the most valuable first. ` +
      "Tag each `safe` (plain and easy to undo), `review` (changes behaviour or an interface) or `risky` (data, " +
      "infrastructure, or hard to undo). Risky tasks are left to the owner. No task may change the spec, " +
      "dependencies or CI files, or weaken a test.",
    quoted("checks", checks),
    earlier.length > 0 &&
      "An earlier audit found these. Look at each again, and report it under the same title only if it is still true.\n" +
        quoted("earlier-findings", earlier.map(({ title, file }) => `${file}: ${title}`).join("\n")),
  );
}

function confirm(claimed: readonly Claim[], spec: Required<Spec>): Recipe<AuditFinding[]> {
  return perform({
    name: "confirm-findings",
    async perform(context) {
      const workspace = await context.workspace();
      const head = await workspace.snapshot(workspace.position().head);
      const read = async (path: string): Promise<string | undefined> =>
        path === spec.path ? spec.text : head.read(path);
      const finder = await createFinder(context, { ...head, read });
      const findings: AuditFinding[] = [];
      for (const claim of claimed) {
        const seen = await finder.find(claim);
        if (typeof seen !== "string") findings.push({ ...claim, file: seen.file, line: seen.line });
      }
      return findings;
    },
  });
}
