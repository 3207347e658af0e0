import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runOnHost } from "../../src/sandbox/host.ts";
import { readLines } from "../../src/sandbox/lines.ts";
import { runProcess } from "../../src/sandbox/runner.ts";
import { tempDir } from "../support/temp.ts";

const limits = { totalMs: 60_000, memoryBytes: 2 ** 30, storedBytes: 1000 };
const request = (script, more = {}) => ({ argv: ["sh", "-c", script], cwd: "/", limits, ...more });
const sh = (script, more) => runOnHost(request(script, more), (text) => text.replaceAll("canary", "***"));

test("lines survive any chunking", () => {
  const property = fc.property(fc.array(fc.stringMatching(/^[ab\n]*$/)), (chunks) => {
    const runs = [];
    const reader = readLines((run) => runs.push(String(run)), expect.unreachable);
    for (const chunk of chunks) reader.push(Buffer.from(chunk));
    reader.end();
    expect(runs.join("")).toBe(chunks.join(""));
    expect(runs.slice(0, -1).filter((run) => !run.endsWith("\n"))).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});

test("a line of 8 MB and an unfinished line arrive, and a longer one is dropped", async () => {
  const lengths = [];
  const script = "head -c 8388608 /dev/zero; echo; head -c 8388609 /dev/zero; echo; printf end";
  await sh(script, { onLine: (line) => void lengths.push(line.length) });
  expect(lengths).toEqual([8388608, 3]);
});

test("stored output is capped, and a secret split across writes is removed", async () => {
  const outputFile = join(tempDir(), "out");
  const { tail } = await sh("printf can; sleep 0.1; echo ary; seq 9000; echo canary", { outputFile });
  expect(readFileSync(outputFile, "utf8")).toMatch(/^\*\*\*\n1\n/);
  expect(readFileSync(outputFile)).toHaveLength(1000);
  expect(tail).toMatch(/9000\n\*\*\*\n$/);
});

test.skipIf(process.platform !== "linux")("a full disk is a passing error", async () => {
  await expect(sh("echo a; sleep 99", { outputFile: "/dev/full" })).rejects.toMatchObject({ reach: "passing" });
});

test.each([
  ["no-first-output", "sleep 99", { firstOutputMs: 50 }],
  ["idle", "echo a; sleep 99", { idleMs: 50 }],
  ["timeout", "sleep 99", { totalMs: 50 }],
  ["memory", "(head -c 90000000 /dev/zero; sleep 99) | tail", { memoryBytes: 30e6 }],
])("ends with %s", async (end, script, limit) => {
  expect(await sh(script, { limits: { ...limits, ...limit } })).toMatchObject({ end, exitCode: null });
});

test("an abort and a jump of the clock both abort", async () => {
  expect((await sh("sleep 99", { signal: AbortSignal.timeout(200) })).end).toBe("aborted");
  let hours = 0;
  expect((await runProcess(request("sleep 99"), { redact: String, clock: () => hours++ * 3.6e6 })).end).toBe("aborted");
});

test("a host program can be answered, then stopped", async () => {
  const onLine = (line, write) => (line === "a" ? write("b\n") : "stop");
  expect(await sh("cat", { stdin: "a\n", keepStdinOpen: true, onLine })).toMatchObject({
    end: "stopped",
    tail: "a\nb\n",
  });
});
