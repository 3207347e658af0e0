// Usage: node --import tsx bench/shift/run.ts [ROW...]    With TRACE=1 it lists each tick that had quota on offer.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findHome } from "../../src/config/home.ts";
import { DAY, HOUR, MINUTE } from "../../src/model/time.ts";
import { type Context, openContext } from "../../src/shift/context.ts";
import { runTick } from "../../src/shift/tick.ts";
import { loadCatalogue } from "../../src/sources/catalogue/load.ts";
import { PLANS, type Subscription } from "../harvest/account.ts";
import { timeOf, WEEK_STEPS } from "../harvest/calendar.ts";
import { demandOf, PEOPLE } from "../harvest/people.ts";
import { live } from "../harvest/world.ts";
import planner from "../harvest-policy.ts";
import { makeRepo, tend } from "./owner.ts";
import { Provider } from "./provider.ts";
import { startServer } from "./server.ts";

interface Row {
  plan: Subscription;
  config?: Record<string, number>;
  provider?: object;
}

const CAPS = { max_prs_per_repo: 50, max_open_prs: 100, max_issues_per_repo: 50, max_open_issues: 100 };
const RAISED = { ...CAPS, tasks_per_run: 50, max_parallel: 2 };
/** Five hours hold 1.5 million tokens and a week 7.5 million, which keeps a run to a few dozen jobs a week. */
const LITE = { ...PLANS.small, drainMinutes: 30 };
const ROWS: Record<string, Row> = {
  default: { plan: LITE },
  raised: { plan: LITE, config: RAISED, provider: { personal_plan: true } },
};

const [WEEKS, SEED] = [2, 1];
const TICK = 15 * MINUTE;
const MORNING = 9 * HOUR;
const END = WEEKS * WEEK_STEPS;

/** Runs a tick every quarter of an hour. Counts, by limit, the ticks that said they were held back. */
async function tickAway(context: Context, provider: Provider, repo: string): Promise<Map<string, number>> {
  const heldBack = new Map<string, number>();
  for (let time = timeOf(0); time < timeOf(END); time += TICK) {
    const isBusy = provider.now > time;
    provider.passTo(time);
    if (time % DAY === MORNING) tend(repo, time);
    if (isBusy) continue;
    const result = await runTick(context, { now: false, dryRun: false }, new AbortController().signal);
    const { heldBackBy, jobs, reason, failures } = result;
    if (failures.length > 0) throw new Error(failures.join("\n"));
    if (heldBackBy) heldBack.set(heldBackBy, (heldBack.get(heldBackBy) ?? 0) + 1);
    if (process.env.TRACE && (heldBackBy || jobs.length > 0 || !/can wait|left over/.test(reason))) {
      console.error(new Date(time).toISOString(), heldBackBy, jobs.map(({ outcome }) => outcome).join(), reason);
    }
  }
  return heldBack;
}

async function measure({ plan, config, provider: settings }: Row, dir: string): Promise<object> {
  const demand = demandOf(PEOPLE.office, PEOPLE.office.load * plan.cap * WEEKS, SEED, END);
  const provider = new Provider(plan, demand);
  const env = { PATH: process.env.PATH, HOME: dir, TZ: "UTC", GLM_API_KEY: "dummy-key" };
  const home = findHome(env);
  const server = await startServer(provider, loadCatalogue(home).tasks, config?.max_parallel ?? 1);
  try {
    const host = `127.0.0.1:${server.port}`;
    const repo = makeRepo(join(dir, "repo"), provider.now);
    const command = ["sh", "-c", `curl -sS --data-binary @- http://${host}/$NIGHTSHIFT_STEP | sh`];
    const providers = [{ kind: "zai", api_url: `http://${host}`, agent: { command, hosts: [host] }, ...settings }];
    mkdirSync(home.dir, { recursive: true });
    writeFileSync(home.config, JSON.stringify({ repos: [repo], providers, install: [], checks: ["true"], ...config }));
    const context = openContext(env, () => provider.now);
    const heldBack = await tickAway(context, provider, repo);

    const jobs = context.store.jobs.list({ limit: 10_000 }).filter(({ state, tokens }) => state === "ended" && tokens);
    const span = { first: 0, scored: 0, end: END };
    const alone = live(plan, demand, span, SEED, null);
    const offered = live(plan, demand, span, SEED, planner()).scoredBot;
    const used = jobs.reduce((sum, { tokens }) => sum + tokens, 0) / provider.tokensPerUnit;
    const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
    const outcomes = [...new Set(jobs.map(({ outcome }) => outcome))];
    return {
      offeredMillionTokens: Number(((offered * provider.tokensPerUnit) / 1e6).toFixed(1)),
      ofTheOffer: percent(used / offered),
      ofWhatExpires: percent(used / (plan.cap * WEEKS - alone.scoredPerson)),
      harm: percent(Math.max(0, provider.refused - (alone.wanted - alone.scoredPerson)) / alone.wanted),
      walls: provider.walls,
      jobs: Object.fromEntries(outcomes.map((name) => [name, jobs.filter(({ outcome }) => outcome === name).length])),
      ticksHeldBackBy: Object.fromEntries(heldBack),
      quotaReads: server.quotaReads(),
    };
  } finally {
    server.close();
  }
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS)) {
  const row = ROWS[name];
  if (!row) {
    console.error(`There is no row named ${name}. Choose from: ${Object.keys(ROWS).join(", ")}.`);
    process.exit(2);
  }
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "nightshift-shift-bench-")));
  console.log(name, await measure(row, dir).finally(() => rmSync(dir, { recursive: true, force: true })));
}
