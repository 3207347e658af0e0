// How long `status` and `show` take with 100,000 stored jobs, against `node -e 0`. Run `npm run build` first.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findHome, packageDir } from "../src/config/home.ts";
import type { JobSpec } from "../src/model/job.ts";
import { DAY, MINUTE } from "../src/model/time.ts";
import { openMemory } from "../src/quota/memory.ts";
import { openStore } from "../src/store/store.ts";

const [JOBS, ROUNDS] = [100_000, 15];
const env = { HOME: mkdtempSync(join(tmpdir(), "nightshift-bench-")) };
const home = findHome(env);
let now = Date.now() - JOBS * MINUTE;
const store = openStore(home, () => now);
store.database.transaction(() => {
  for (let index = 0; index < JOBS; index++, now += MINUTE) {
    const id = `j${index}x`;
    const spec = { source: "catalogue", repo: { name: `acme/repo-${index % 100}` }, task: `task-${index % 70}` };
    store.journal.append(id, { type: "job-started", spec: spec as JobSpec });
    store.journal.append(id, { type: "job-ended", outcome: "pr", url: `https://forge.invalid/${index}` });
  }
});
const windows = [
  { minutes: 300, usedPercent: 30, resetsAt: now + 200 * MINUTE },
  { minutes: 10_080, usedPercent: 30, resetsAt: now + 2 * DAY },
];
openMemory(store.state, "zai").latest.set({
  reading: { at: now, windows, paidOverage: null },
  botTokens: 0,
  readAt: now,
});
writeFileSync(home.config, "providers: [zai]\n");

const program = join(packageDir(), "dist", "nightshift.js");
const commands = [["-e", "0"], ...[["status"], ["show", "j54321"], ["history"]].map((args) => [program, ...args])];
const times = commands.map((): number[] => []);
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, args] of commands.entries()) {
    const start = performance.now();
    execFileSync(process.execPath, args, { env, stdio: "pipe" });
    times[index]?.push(performance.now() - start);
  }
}
const medians = times.map((all) => all.sort((a, b) => a - b)[ROUNDS >> 1] ?? 0);
for (const [index, median] of medians.entries()) {
  const name = index === 0 ? "node -e 0" : commands[index]?.[1];
  console.log(`${name}: ${median.toFixed(0)} ms, ${(median / (medians[0] ?? 1)).toFixed(1)}x`);
}
rmSync(env.HOME, { recursive: true });
