import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Ending } from "../../model/job.ts";
import { inertLine } from "../../outbound/markdown.ts";
import type { Check } from "../../pipeline/projects/index.ts";
import { quoted } from "../../pipeline/prompts.ts";
import { green, installBase, takeBaseline } from "../../pipeline/proof.ts";
import { deliver } from "../../pipeline/publish/deliver.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { runCommands } from "../../pipeline/steps/commands.ts";
import { type Consultation, consultGate, type Verdict } from "../../pipeline/steps/gate.ts";
import { commandLine } from "../../report/gate/events.ts";
import type { Contract } from "../../report/gate/index.ts";
import { assess } from "./auditor.ts";
import { type Cycle, committed, type Exit, exitAfterAudit, exitAfterWork, isOrderly } from "./cycle.ts";
import { auditDocument, pullRequestSummary } from "./document.ts";
import { execute, revertTo, type Standing, WHOLE_BOUNDS, type Workshop } from "./executor.ts";
import type { Audit, Spec } from "./queue.ts";

export const MAX_SPEC_LENGTH = 100_000;

export interface AuditInput extends Audit, Pick<Workshop, "rounds" | "maxLines"> {
  titlePrefix: string;
}

/** The loop so far. A replay builds it again. */
interface Loop extends Workshop {
  input: AuditInput;
  cycles: Cycle[];
  standing: Standing;
  sensitive: boolean;
}

/** Audit, do the tasks, and audit again, until an exit condition holds. */
export function* auditRecipe(input: AuditInput): Recipe {
  const { head, text } = yield* readSpec(input.spec);
  const specPath = input.spec.path;
  if (!text?.trim() || text.length > MAX_SPEC_LENGTH) {
    const fault = text?.trim()
      ? `is longer than ${MAX_SPEC_LENGTH} characters`
      : "is empty, or not on the default branch";
    return { outcome: "blocked", reason: `The spec ${specPath} ${fault}.` };
  }
  const brief = `# Task: bring this repo up to its spec, ${specPath}\n${quoted("spec", text)}`;
  const { rounds, maxLines } = input;
  const workshop: Workshop = { brief, specPath, rounds, maxLines, baseline: yield* takeBaseline() };
  const loop: Loop = { ...workshop, input, cycles: [], standing: { head }, sensitive: false };
  yield* consult(loop, { contract: contractOf(loop) });

  for (let previous = loop.standing; ; ) {
    const name = `audit-${String(loop.cycles.length + 1).padStart(3, "0")}`;
    const assessed = yield* assess({
      ...{ brief, dimensions: input.dimensions, setup: loop.baseline.setup, checks: describeStanding(loop) },
      spec: { path: specPath, text },
      earlier: loop.cycles.at(-1)?.findings ?? [],
    });
    if ("trouble" in assessed) {
      const outcome = loop.standing.vetted ? "partial" : "error";
      return { outcome, reason: `${name} gave no usable answer: ${assessed.trouble}` };
    }
    const cycle: Cycle = { ...assessed, name, head: loop.standing.head, attempts: [] };
    loop.cycles.push(cycle);
    loop.sensitive ||= assessed.sensitive;

    let exit = exitAfterAudit(loop.cycles, input);
    if (exit?.kind === "score-fell") {
      yield* revertTo(previous.head);
      loop.standing = previous;
    }
    const { stop } = yield* consult(loop, { note: `${name} scored ${cycle.score}, in a model's opinion` });
    exit ??= stop === undefined ? undefined : { kind: "stopped", reason: `${stop}.` };
    if (!exit) {
      yield* keepDocument(loop);
      previous = loop.standing;
      exit = yield* work(loop, cycle);
    }
    const url = yield* keepDocument(loop, exit);
    if (exit) return { url, ...(yield* finish(loop, exit)) };
  }
}

function* work(loop: Loop, cycle: Cycle): Recipe<Exit | undefined> {
  for (const task of cycle.tasks) {
    const failures = loop.cycles
      .flatMap(({ attempts }) => attempts)
      .filter((attempt) => attempt.status === "given-up" && attempt.task.title === task.title);
    if (task.risk === "risky" || failures.length > 1) {
      const reason = task.risk === "risky" ? "It is risky, so it waits for the owner." : "It failed twice before.";
      cycle.attempts.push({ task, status: task.risk === "risky" ? "held" : "given-up", reason });
      continue;
    }
    const memory = failures.map(({ reason = "" }) => `An earlier try failed:\n${quoted("failure", reason)}`).join("");
    const done = yield* execute(task, { cycle: cycle.name, standing: loop.standing, memory }, loop);
    const required = requiredChecks(loop).length;
    cycle.attempts.push(done.attempt);
    loop.standing = done.standing;
    loop.sensitive ||= done.sensitive;
    if (done.attempt.status === "regressed") break;
    const contract = requiredChecks(loop).length > required ? contractOf(loop) : undefined;
    const { stop } = yield* consult(loop, { work: task.title, contract });
    if (stop) return { kind: "stopped", reason: `${stop}.` };
  }
  return exitAfterWork(cycle, loop.input.threshold);
}

function* finish(loop: Loop, exit: Exit): Recipe {
  const { input, cycles, standing } = loop;
  const { reason } = exit;
  if (!isOrderly(exit)) return { outcome: exit.kind === "stopped" ? "partial" : "blocked", reason };
  if (!standing.vetted) return { outcome: exit.kind === "threshold" ? "no-changes" : "report", reason };
  const held = yield* passGate(loop);
  if (held) return held;
  const delivered = yield* deliver({
    vetted: standing.vetted,
    bounds: WHOLE_BOUNDS,
    branch: `nightshift/${input.id}`,
    title: `${input.titlePrefix} Close gaps against ${inertLine(input.spec.path)}`.trim(),
    summary: pullRequestSummary(input, cycles, exit),
    footer: `<sub>Made by Nightshift for \`${input.id}\`. The findings stay on its machine.</sub>`,
    sensitive: loop.sensitive,
    afterRebase: () => passGate(loop),
  });
  return { ...delivered, reason: `${reason} ${delivered.reason ?? ""}`.trim() };
}

/** Without a check that ever passed there is nothing to gate on, and the delivery itself says "Unproven". */
function* passGate(loop: Loop): Recipe<Ending | undefined> {
  const commands = requiredChecks(loop);
  if ((yield* consult(loop, {})).green || commands.length === 0) return undefined;
  // The receipts so far are of another tree when a task edited what defines the checks.
  const { setup } = yield* installBase();
  yield* runCommands({ name: "criteria", commands, setup, on: "head" });
  const verdict = yield* consult(loop, {});
  return verdict.green
    ? undefined
    : { outcome: "partial", reason: `The gate is red. ${verdict.objections.join(". ")}.` };
}

/** The checks that passed on the base, and those that a task has mended since. */
function requiredChecks({ baseline, standing }: Loop): Check[] {
  return baseline.checks.filter(
    (_, index) =>
      baseline.baseRuns.slice(index, index + 1).every(green) ||
      standing.vetted?.proof.results[index]?.verdict === "fixed",
  );
}

function describeStanding(loop: Loop): string {
  const passing = requiredChecks(loop);
  const lines = loop.baseline.checks.map((check) => `${check.name}: ${passing.includes(check) ? "passes" : "fails"}`);
  return lines.join("\n") || "The repo has no runnable check.";
}

function contractOf(loop: Loop): Contract {
  return {
    goal: `Keep the checks passing through an audit against ${loop.specPath}`,
    nonGoals: [],
    risks: ["The scores are a model's opinion, and may be wrong"],
    criteria: requiredChecks(loop).map(({ name, argv }) => ({ text: name, command: commandLine(argv) })),
  };
}

function consult({ cycles, input }: Loop, more: Partial<Consultation>): Recipe<Verdict> {
  const finished = committed(cycles).length;
  const percent = Math.min(100, (100 * (cycles.at(-1)?.score ?? 0)) / (input.threshold || 1));
  return consultGate({ ...more, phases: { finished, total: finished }, percent });
}

function readSpec({ path, text }: Spec): Recipe<{ head: string; text?: string }> {
  return perform({
    name: "spec",
    async perform(context) {
      const workspace = await context.workspace();
      const { head } = workspace.position();
      const found = text ?? (await (await workspace.snapshot(head)).read(path));
      return { head, text: found?.slice(0, MAX_SPEC_LENGTH + 1) };
    },
  });
}

/** Writes the latest cycle's report, and gives its URL. */
function keepDocument({ input, cycles }: Loop, exit?: Exit): Recipe<string> {
  return perform({
    name: "audit-report",
    async perform({ home, outbound }) {
      const file = join(home.reports, "audits", input.id, `${cycles.at(-1)?.name}.md`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, await outbound.scrub(auditDocument(input, cycles, exit)));
      return pathToFileURL(file).href;
    },
  });
}
