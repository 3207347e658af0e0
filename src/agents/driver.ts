import { formatDuration, MINUTE, SECOND } from "../model/time.ts";
import type { ProcessLimits, ProcessResult, Sandbox } from "../sandbox/sandbox.ts";
import { type Adapter, type Launch, POLL_MS, type Run } from "./adapter.ts";
import type { AgentEnd, AgentResult } from "./agent.ts";
import { Watch } from "./watch.ts";

/** The pace that is assumed of an agent that tells its tokens only at the end. */
const TOKENS_PER_SECOND = 100;

/** What the owner's config lets an agent have, beyond what its adapter needs. */
export interface Grants {
  env: Record<string, string>;
  hosts: readonly string[];
  paths: readonly string[];
}

export async function drive(sandbox: Sandbox, adapter: Adapter, grants: Grants, run: Run): Promise<AgentResult> {
  let launch: Launch;
  try {
    launch = await adapter.launch(run);
  } catch (error) {
    if (run.signal.aborted) return { end: "aborted", tokens: null };
    throw error;
  }
  const watch = new Watch(run);
  const over = new AbortController();
  let failure: unknown;
  const polling = setInterval(() => {
    try {
      watch.see(launch.poll?.() ?? []);
    } catch (error) {
      failure ??= error;
    }
    if (watch.end || failure) over.abort();
  }, POLL_MS);

  try {
    const limits = limitsFor(launch, run);
    const checkout = (access: Run["access"]): string[] => (run.access === access ? [run.checkout] : []);
    const result = await sandbox.run({
      argv: launch.argv,
      cwd: launch.cwd ?? run.checkout,
      env: { ...grants.env, ...launch.env },
      stdin: launch.stdin,
      home: run.home,
      writable: [checkout("write"), run.scratch, run.mounts?.writable ?? [], launch.writable ?? []].flat(),
      readable: [checkout("read"), grants.paths, run.mounts?.readable ?? [], launch.readable ?? []].flat(),
      hosts: [...launch.hosts, ...grants.hosts],
      limits,
      outputFile: run.transcriptFile,
      signal: AbortSignal.any([run.signal, over.signal]),
      onLine(line) {
        watch.see(launch.read(line));
        return watch.end ? "stop" : undefined;
      },
    });
    if (failure) throw failure;
    watch.see([...(launch.poll?.() ?? []), ...(launch.finish?.(result) ?? [])]);
    return { ...(watch.end ?? unexplainedEnd(result, limits, run)), tokens: watch.tokens };
  } finally {
    clearInterval(polling);
    launch.release?.();
  }
}

function limitsFor({ tokensComeLast }: Launch, { limits }: Run): ProcessLimits {
  if (!tokensComeLast) return limits;
  const tokensLastMs = Math.max(MINUTE, (limits.tokens / TOKENS_PER_SECOND) * SECOND);
  // Many such programs print nothing before their answer either.
  return {
    ...limits,
    firstOutputMs: limits.firstOutputMs && Math.max(limits.firstOutputMs, limits.idleMs ?? 0),
    totalMs: Math.min(limits.totalMs, Math.round(tokensLastMs)),
  };
}

/** The end of a run whose own output did not say how it went. */
function unexplainedEnd(result: ProcessResult, limits: ProcessLimits, run: Run): AgentEnd {
  const hosts = result.refusedHosts.join(", ");
  const hint = hosts && ` (it was refused ${hosts}; agent.hosts lists what it may reach)`;
  const after = formatDuration(result.ms);
  switch (result.end) {
    case "aborted":
      return { end: "aborted" };
    case "memory":
      return { end: "stopped", limit: "memory", detail: "The agent went over its memory limit" };
    case "no-first-output":
      return { end: "stopped", limit: "time", detail: `The agent printed nothing in ${after}${hint}` };
    case "idle":
      return { end: "stopped", limit: "time", detail: `The agent fell silent, and was stopped after ${after}${hint}` };
    case "timeout":
      return limits.totalMs < run.limits.totalMs
        ? { end: "stopped", limit: "tokens", detail: `The agent ran for ${after}, as long as its tokens allow${hint}` }
        : { end: "stopped", limit: "time", detail: `The agent was still running after ${after}${hint}` };
    case "exited":
    case "stopped": {
      const detail = `The agent exited with code ${result.exitCode}${hint}: ${result.tail.trim().slice(-500)}`;
      return { end: "no-answer", detail };
    }
  }
}
