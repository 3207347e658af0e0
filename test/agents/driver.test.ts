import { expect, test, vi } from "vitest";
import type { AgentRequest } from "../../src/agents/agent.ts";
import { createAgent } from "../../src/agents/index.ts";
import { providerSchema } from "../../src/config/provider-schema.ts";
import { HOUR, MINUTE } from "../../src/model/time.ts";
import type { ProcessResult, SandboxRequest } from "../../src/sandbox/sandbox.ts";

/** These limits take minutes, so the clock is simulated, and with it a process that prints once and never exits. */
async function runSilentAfter(line: string, tokens: number) {
  const run = (request: SandboxRequest) =>
    new Promise<ProcessResult>((resolve) => {
      const startedAt = Date.now();
      const end = (end: ProcessResult["end"]) =>
        resolve({ end, exitCode: null, ms: Date.now() - startedAt, tail: "", refusedHosts: [] });
      request.onLine?.(line);
      request.signal?.addEventListener("abort", () => end("aborted"));
      setTimeout(end, request.limits.totalMs, "timeout");
    });
  const agent = createAgent({
    provider: providerSchema.parse({ kind: "budget", tokens_per_day: 1, agent: { command: "sh" } }),
    sandbox: { run, async ensureWorking() {} },
    ...{ env: {}, stateDir: "/nowhere", addSecret() {} },
  });
  vi.useFakeTimers();
  try {
    const result = agent.run({
      ...{ step: "plan", prompt: "", repoInstructions: "", answerSchema: { required: ["steps"] } },
      ...{ limits: { tokens, totalMs: HOUR }, signal: new AbortController().signal, onEvent() {} },
    } as unknown as AgentRequest);
    await vi.advanceTimersByTimeAsync(61 * MINUTE);
    return await result;
  } finally {
    vi.useRealTimers();
  }
}

test("time stands in for the tokens of an agent that tells them last", async () => {
  const stopped = (limit: string, after: string) => ({ limit, detail: expect.stringContaining(after) });
  expect(await runSilentAfter("Working.", 60_000)).toMatchObject(stopped("tokens", "10 min"));
  expect(await runSilentAfter("Working.", 10)).toMatchObject(stopped("tokens", "1 min"));
  expect(await runSilentAfter("Working.", 1e9)).toMatchObject(stopped("time", "1 h"));
});

test("an agent that answers and does not exit is ended, and its answer kept", async () => {
  const answer = { steps: [], usage: { tokens: 7 } };
  expect(await runSilentAfter(JSON.stringify(answer), 1e9)).toEqual({ end: "answered", answer, tokens: 7 });
});
