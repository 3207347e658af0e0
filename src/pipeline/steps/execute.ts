import { appendFileSync } from "node:fs";
import type { Config } from "../../config/schema.ts";
import { NightshiftError } from "../../model/errors.ts";
import type { Receipt } from "../../model/job.ts";
import { MINUTE } from "../../model/time.ts";
import type { ProcessLimits } from "../../sandbox/sandbox.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { refuseFullDisk } from "../../workspace/files.ts";
import { type Command, withProjectEnv } from "../projects/index.ts";
import type { StepContext } from "../step.ts";

const MEGABYTE = 1024 * 1024;
const TAIL_LENGTH = 6000;

/** A receipt, with the end of the output for prompts and reports. */
export interface Run extends Receipt {
  tail: string;
}

export interface Circumstances {
  checkout: Checkout;
  /** The tree that the checkout holds. */
  tree: string;
  env: Record<string, string>;
  registries?: boolean;
  timeoutMs?: number;
  /** Tells apart the output files of one step. */
  label: string;
}

export function sizeLimits({ limits }: Config): Pick<ProcessLimits, "memoryBytes" | "storedBytes"> {
  return { memoryBytes: limits.memory_mb * MEGABYTE, storedBytes: limits.output_mb * MEGABYTE };
}

/** Runs one of a repo's commands in the sandbox, with no credential, and keeps its output as evidence. */
export async function execute(context: StepContext, command: Command, circumstances: Circumstances): Promise<Run> {
  const {
    checkout,
    tree,
    env,
    registries,
    label,
    timeoutMs = context.config.limits.command_minutes * MINUTE,
  } = circumstances;
  const outputFile = context.evidenceFile(`${label}.log`);
  checkout.soil();
  const result = await context.sandbox.run({
    argv: withProjectEnv({ env }, command.argv),
    env: command.env,
    cwd: checkout.dir,
    home: checkout.home,
    writable: [checkout.dir],
    readable: [],
    hosts: registries ? "registries" : [],
    limits: { ...sizeLimits(context.config), totalMs: timeoutMs },
    outputFile,
    signal: context.signal,
  });
  if (result.end === "aborted") {
    const cause = `${command.name} was interrupted`;
    throw new NightshiftError({
      code: "interrupted",
      reach: "passing",
      cause,
      remedy: "The next run goes on from here.",
    });
  }
  if (result.exitCode !== 0) refuseFullDisk(checkout.dir, result.tail);
  const limit = result.end === "exited" ? "" : `\n[ended by Nightshift: ${result.end}]\n`;
  appendFileSync(outputFile, limit);
  const tail = (await context.outbound.scrub(result.tail + limit))
    .replaceAll(`${checkout.dir}/`, "")
    .slice(-TAIL_LENGTH);
  const output = await context.store.evidence.seal(outputFile);
  context.log.info({ command: command.name, exitCode: result.exitCode, ms: result.ms }, "command ended");
  return { name: command.name, argv: command.argv, exitCode: result.exitCode, ms: result.ms, tree, output, tail };
}
