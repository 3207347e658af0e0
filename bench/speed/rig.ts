import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa, type ResultPromise } from "execa";

const CLI = fileURLToPath(new URL("../../dist/nightshift.js", import.meta.url));
const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
const ROOT = mkdtempSync(join(tmpdir(), "nightshift-bench-"));
process.once("exit", () => rmSync(ROOT, { recursive: true, force: true }));

export type Row = [what: string, measured: string, baseline: string];

export function scratch(): string {
  return mkdtempSync(join(ROOT, "case-"));
}

export interface Bot {
  home: string;
  run(...args: string[]): ResultPromise<object>;
}

/** The built CLI in a new home and an emptied environment. Any exit but 0 ends the benchmark. */
export function createBot(config: object, env: Record<string, string> = {}): Bot {
  const HOME = scratch();
  const home = join(HOME, ".nightshift");
  mkdirSync(home);
  writeFileSync(join(home, "config.yaml"), JSON.stringify(config));
  const options = {
    cwd: HOME,
    env: { PATH, HOME, DBUS_SYSTEM_BUS_ADDRESS: "unix:path=/dev/null", ...env },
    extendEnv: false,
  };
  return { home, run: (...args) => execa(process.execPath, [CLI, ...args], { ...options, stdin: "ignore" }) };
}

export function bareNode(): Promise<unknown> {
  return execa(process.execPath, ["-e", "0"], { env: { PATH }, extendEnv: false, stdin: "ignore" });
}

/** A case is the work to time, or a preparation that gives it. */
type Case = (() => Promise<unknown>) | { prepare(): () => Promise<unknown> };

/** The median milliseconds of each case. They take turns, so that a busy moment hits all alike. */
export async function race<Name extends string>(
  rounds: number,
  cases: Record<Name, Case>,
): Promise<Record<Name, number>> {
  const entries = (Object.entries(cases) as [Name, Case][]).map(([name, each]) => ({
    name,
    each,
    times: [] as number[],
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { each, times } of entries) {
      const work = "prepare" in each ? each.prepare() : each;
      const start = performance.now();
      await work();
      times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export function ms(time: number): string {
  return time < 2000 ? `${Math.round(time)} ms` : `${(time / 1000).toFixed(1)} s`;
}

export function against(time: number, baseline: number, name: string): [string, string] {
  return [`${ms(time)} (${(time / baseline).toFixed(2)}x)`, `${name}: ${ms(baseline)}`];
}

/** A provider whose agent is a shell script, so that nearly all of a job's time is ours. `before` runs in each step. */
export function shellAgent(before = ""): object {
  const file = join(scratch(), "agent.sh");
  const usage = '"usage":{"tokens":1000}';
  writeFileSync(
    file,
    `echo "prompt bytes: $(wc -c)" >&2
${before}
case $NIGHTSHIFT_STEP in
  plan) echo '{"steps":["Add"],"files":[],"description":"Add",${usage}}' ;;
  implement) echo "exports.n = $(date +%N);" >> added.js; echo '{"files_modified":[],"summary":"Add",${usage}}' ;;
  analyse) echo '{"findings":[],${usage}}' ;;
  *) echo '{"passed":true,"feedback":"","issues":[],${usage}}' ;;
esac
`,
  );
  return { kind: "budget", tokens_per_day: 1e9, agent: { command: ["/bin/sh", file] } };
}

/** Throws unless the run made this many jobs, all with this outcome: a job that failed early would be quick. */
export async function expectJobs(run: ResultPromise<object>, amount: number, outcome: string): Promise<string[]> {
  const { stdout } = await run;
  const { jobs }: { jobs: { id: string; outcome: string }[] } = JSON.parse(String(stdout));
  if (jobs.length !== amount || jobs.some((job) => job.outcome !== outcome))
    throw new Error(`Unexpected result: ${stdout}`);
  return jobs.map(({ id }) => id);
}
