// What the sandbox adds to a step: node --import tsx bench/sandbox.ts
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { createSandbox } from "../src/sandbox/index.ts";
import type { SandboxRequest } from "../src/sandbox/sandbox.ts";

const ROUNDS = 21;
const home = mkdtempSync(join(tmpdir(), "nightshift-bench-"));
const env = { PATH: process.env.PATH, HOME: process.env.HOME };
const sandbox = createSandbox({ env, stateDir: join(home, "state"), redact: (text) => text });
const limits = { totalMs: 60_000, memoryBytes: 2 ** 30, storedBytes: 0 };
const inSandbox = (hosts: SandboxRequest["hosts"]) => async () => {
  const result = await sandbox.run({ argv: ["true"], cwd: home, home, writable: [], readable: [], hosts, limits });
  if (result.exitCode !== 0) throw new Error(result.tail);
};
const cases = [
  { name: "bare spawn", run: () => promisify(execFile)("true", { env }) },
  { name: "no network", run: inSandbox([]) },
  { name: "one host", run: inSandbox(["127.0.0.1:40000"]) },
  { name: "registries", run: inSandbox("registries") },
].map((one) => ({ ...one, times: [] as number[] }));

await sandbox.ensureWorking();
for (let round = 0; round < ROUNDS; round++) {
  for (const { run, times } of cases) {
    const startedAt = performance.now();
    await run();
    times.push(performance.now() - startedAt);
  }
}
rmSync(home, { recursive: true });
for (const { name, times } of cases) {
  times.sort((a, b) => a - b);
  console.log(`${name}: median ${times[ROUNDS >> 1]?.toFixed(0)} ms, slowest ${times.at(-1)?.toFixed(0)} ms`);
}
