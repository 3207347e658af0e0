// The memory of `watch` over many polls of 50 repos on the GitHub stand-in: npx tsx bench/watch.ts [POLLS]
// The loop is the command's own, in a child process, so that the stand-in's memory is not counted.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { watch } from "../src/cli/issues/watch-loop.ts";
import { openContext } from "../src/shift/context.ts";

const REPOS = 50;
const CONVERSATIONS = 5;
const polls = Number(process.argv[2] ?? 10_000);

async function measure(): Promise<void> {
  const stop = new AbortController();
  const megabytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);
  let done = 0;
  for await (const { failures, warnings, jobs } of watch(openContext(process.env), process.env, stop.signal)) {
    if (failures.length + warnings.length + jobs.length > 0) throw new Error(`Not idle: ${failures} ${warnings}`);
    if (++done % Math.ceil(polls / 10) === 0) {
      globalThis.gc?.();
      const { heapUsed, rss } = process.memoryUsage();
      console.log(`${done} polls: heap ${megabytes(heapUsed)} MB, resident ${megabytes(rss)} MB`);
    }
    if (done === polls) stop.abort();
  }
  console.log(`CPU: ${((process.cpuUsage().user + process.cpuUsage().system) / 1000 / polls).toFixed(0)} ms a poll`);
  process.disconnect();
}

async function host(): Promise<void> {
  const { startGitHub } = await import("../test/support/github/index.ts");
  const site = await startGitHub();
  site.addRepos("octocat", REPOS);
  const names = Array.from({ length: REPOS }, (_, index) => `octocat/repo-${index}`);
  for (const repo of names.slice(0, CONVERSATIONS)) {
    const issue = await site.owner.openIssue(repo, "Waiting for a reply");
    for (const label of ["agent", "nightshift: needs you"]) await site.owner.label(repo, issue, label);
    await site.owner.comment(repo, issue, '<!-- nightshift:{"task":"issue-1","job":"j","step":"plan-1"} -->');
  }
  const home = mkdtempSync(join(tmpdir(), "nightshift-bench-"));
  const perRepo = Object.fromEntries(names.map((name) => [name, { watch: true }]));
  const config = { forge: { api_url: site.apiUrl }, interval: 0.001, per_repo: perRepo };
  writeFileSync(join(home, "config.yaml"), JSON.stringify(config));

  const statuses = new Map<number, number>();
  const tally = (): void => {
    for (const { status } of site.requests.splice(0)) statuses.set(status, (statuses.get(status) ?? 0) + 1);
  };
  const timer = setInterval(tally, 1000);
  const env = { ...site.env, PATH: process.env.PATH, HOME: home, NIGHTSHIFT_HOME: home };
  const child = fork(fileURLToPath(import.meta.url), [String(polls)], {
    env,
    execArgv: [...process.execArgv, "--expose-gc"],
  });
  [process.exitCode] = await once(child, "exit");
  clearInterval(timer);
  tally();
  console.log(`Replies by status: ${JSON.stringify(Object.fromEntries(statuses))}`);
  await site.stop();
  rmSync(home, { recursive: true });
}

await (process.send ? measure() : host());
