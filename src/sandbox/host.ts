import type { Redact } from "./output.ts";
import { requireProgram } from "./paths.ts";
import type { HostRequest, ProcessResult } from "./sandbox.ts";

/** Runs one of the user's own trusted programs, with no sandbox. Never for an agent's job or a repo's command. */
export async function runOnHost(request: HostRequest, redact: Redact = (text) => text): Promise<ProcessResult> {
  const [name = "", ...args] = request.argv;
  const program = requireProgram(name, request.env?.PATH, request.cwd);
  const { runProcess } = await import("./runner.ts");
  return runProcess({ ...request, argv: [program, ...args] }, { redact, clock: Date.now });
}
