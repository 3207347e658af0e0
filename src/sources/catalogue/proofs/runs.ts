import { codeBlock } from "../../../outbound/markdown.ts";
import type { Check, Command } from "../../../pipeline/projects/index.ts";
import type { Run } from "../../../pipeline/steps/execute.ts";

const SHOWN_OUTPUT = 1200;

/** Whether it came to a result of its own: no limit or signal ended it, and the shell found the program. */
export function completed({ exitCode }: Run): boolean {
  return exitCode !== null && exitCode !== 126 && exitCode !== 127;
}

export function ofKind(checks: readonly Check[], kind: Check["kind"]): Check[] {
  return checks.filter((check) => check.kind === kind);
}

export function showCommand({ name }: Pick<Command, "name">): string {
  return codeBlock(name.slice(0, 2 * SHOWN_OUTPUT), "sh");
}

export function showOutput({ tail }: Run): string {
  return codeBlock(tail.trim().slice(-SHOWN_OUTPUT) || "(no output)");
}
