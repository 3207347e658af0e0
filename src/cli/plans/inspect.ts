import { existsSync } from "node:fs";
import { usageError } from "../../model/errors.ts";
import { createOutbound } from "../../outbound/filter.ts";
import { finishedSteps } from "../../pipeline/replay.ts";
import { type Gate, gateNote, readGate } from "../../report/gate/index.ts";
import { type Context, openContext } from "../../shift/context.ts";
import type { Progress } from "../../sources/queue/input.ts";
import { readScratchpad } from "../../sources/queue/mounts.ts";
import { findPlan, isFinished, type Standing, standingOf } from "../../sources/queue/plans.ts";
import { progressOf } from "../../sources/queue/progress.ts";
import { contractOf, titleOf } from "../../sources/queue/terms.ts";
import { checkRecord } from "../../store/verify.ts";
import { createGit } from "../../workspace/git.ts";
import { jobGitDir } from "../../workspace/workspaces.ts";
import type { DefineCommand } from "../command.ts";
import { describeVerdict } from "../flight/views.ts";
import { describeHead, nextStep, planJson } from "./views.ts";

const DETAIL_LINES = 15;

interface Inspection {
  phases: { title: string; state: string; summary?: string }[];
  failures: Progress["failures"];
  gate?: Gate;
  scratchpad: string;
  /** Absent once `keep_days` has cleared it. */
  work?: { gitDir: string; diff: string };
}

export const defineInspect: DefineCommand = (plan, terminal) => {
  plan
    .command("inspect")
    .description("Show how far a plan came: its phases, gate, failures and kept work")
    .argument("<id>")
    .option("--diff", "print only the kept work, as a patch")
    .option("--json", "print JSON")
    .action(async (id: string, { diff = false, json }: { diff?: boolean; json?: boolean }) => {
      const context = openContext(terminal.env);
      const { scrub, redactData } = createOutbound(context.secrets);
      const standing = standingOf(context.store, findPlan(context.store, id));
      const found = await inspect(standing, context, diff ? "--patch" : "--stat");
      found.scratchpad = await scrub(found.scratchpad);
      if (json) terminal.printJson(redactData({ ...planJson(standing, context), ...found }));
      else if (!diff) terminal.print(await scrub(describe(standing, found, context)));
      else if (found.work) terminal.print(terminal.interactive ? await scrub(found.work.diff) : found.work.diff);
      else throw usageError(`No work of ${standing.plan.id} is kept`, "");
    });
};

async function inspect({ plan, job, jobs }: Standing, context: Context, form: string): Promise<Inspection> {
  const { store, home, env, clock } = context;
  const scratchpad = readScratchpad(home, plan.id);
  if (!job)
    return {
      phases: plan.terms.phases.map((phase) => ({ title: titleOf(phase), state: "to do" })),
      failures: [],
      scratchpad,
    };
  const ids = jobs.map(({ id }) => id);
  const entries = ids.flatMap((id) => store.journal.of(id));
  const { phases, checkpoints, failures } = progressOf(entries.filter((entry) => entry.job === job.id));
  const stateOf = (index: number): string =>
    index < checkpoints.length
      ? "done"
      : index > checkpoints.length
        ? "to do"
        : job.state === "ended"
          ? "stopped"
          : "under way";

  // An edit since the last job shows as a moved goalpost at once.
  const edit = gateNote({ kind: "contract", contract: contractOf(plan.terms), approved: plan.approval !== undefined });
  const situation = { now: job.updatedAt, integrity: await checkRecord(store, ids) };
  const gate = readGate([...entries, { seq: 0, at: clock(), job: job.id, event: edit }], situation);

  const position = finishedSteps(entries.filter((entry) => entry.job === job.id)).findLast(
    (step) => step.position,
  )?.position;
  const gitDir = jobGitDir(home, job.id);
  const git = createGit(env).with("--git-dir", gitDir);
  return {
    phases: phases.map((phase, index) => ({
      title: titleOf(phase),
      state: stateOf(index),
      summary: checkpoints[index]?.summary,
    })),
    failures,
    gate,
    scratchpad,
    work:
      position && existsSync(gitDir)
        ? { gitDir, diff: await git.text(["diff", form, position.base, position.head]) }
        : undefined,
  };
}

function describe(
  standing: Standing,
  { phases, failures, gate, scratchpad, work }: Inspection,
  context: Context,
): string {
  const block = (heading: string, lines: readonly string[]): string | false =>
    lines.some(Boolean) && `${heading}:\n${lines.join("\n").replace(/^/gm, "  ")}`;
  const fetch = `git fetch ${work?.gitDir} work:${standing.plan.id}`;
  return [
    describeHead(standing),
    block(
      "Phases",
      phases.map(({ title, state }, index) => `${index + 1}. [${state}] ${title}`),
    ),
    gate && describeVerdict(gate),
    gate?.trend.length && `Trend: ${gate.trend.map(({ percent }) => `${percent}%`).join(" > ")}`,
    block("Drift", gate?.drift.map(({ message }) => message) ?? []),
    block(
      "Failures",
      failures.map(({ fingerprint, reason }) => `${fingerprint}  ${reason}`),
    ),
    !isFinished(standing) &&
      block("The last failure", failures.at(-1)?.detail.trim().split("\n").slice(-DETAIL_LINES) ?? []),
    block("Scratchpad, in the agent's words", [scratchpad]),
    work?.diff && block("Kept work", [work.diff, `To have it as a branch, run in your checkout: ${fetch}`]),
    nextStep(standing, context),
  ]
    .filter(Boolean)
    .join("\n\n");
}
