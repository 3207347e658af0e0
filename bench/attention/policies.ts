import type { Task } from "../../src/config/task-schema.ts";
import type { JobSummary } from "../../src/model/job.ts";
import { UNSTEERED } from "../../src/sources/catalogue/attention/boxes.ts";
import { capReached, toOpenWork } from "../../src/sources/catalogue/attention/caps.ts";
import { type Ledger, updateLedger } from "../../src/sources/catalogue/attention/trace.ts";
import type { Candidate } from "../../src/sources/catalogue/discover.ts";
import {
  coolingDown,
  switchedOff,
  takesRoom,
  undeliverable,
} from "../../src/sources/catalogue/selection/eligibility.ts";
import { type Question, type Standing, select } from "../../src/sources/catalogue/selection/select.ts";
import type { World } from "./world.ts";

/** Chooses one night's jobs. */
export type Policy = (world: World) => { repo: Candidate; task: Task }[];

/** The selection that a tick runs, with the simulated world answering its questions. */
export const nightshift: Policy = (world) => {
  const { config, tasks, now, ledgers } = world;
  const readTonight = new Set<string>();
  const read = ({ name }: Candidate): Ledger | undefined => {
    if (readTonight.has(name)) return ledgers.get(name);
    readTonight.add(name);
    const offers = world.offers.filter(({ repo }) => repo === name);
    ledgers.set(name, updateLedger(ledgers.get(name), { offers, spoken: new Map(), now }));
    return ledgers.get(name);
  };
  const answer = (question: Question): unknown => {
    if (question.about === "ledger") return read(question.repo);
    if (question.about === "wishes") return { limits: [] };
    return world.fits(question.repo, question.task) ? { pending: true } : { against: "it does not fit" };
  };
  const standings = world.repos.map((repo): Standing => {
    const jobs = world.jobs.filter((job) => job.repo === repo.name);
    const runs = new Map<string, JobSummary[]>();
    for (const job of jobs) runs.set(job.task, [...(runs.get(job.task) ?? []), job].slice(0, 6));
    return {
      repo,
      settings: config,
      ledger: ledgers.has(repo.name) ? read(repo) : undefined,
      steering: UNSTEERED,
      recent: jobs.slice(0, 2),
      runs: (id) => runs.get(id) ?? [],
      misfits: {},
    };
  });
  const selection = select({
    ...{ standings, tasks, now, open: toOpenWork(world.offers), taken: [], forced: false },
    caps: config,
    slots: config.tasks_per_run,
    unaffordable: () => undefined,
  });
  let state = selection.next();
  while (!state.done) state = selection.next(answer(state.value));
  return state.value.picks;
};

/** Any eligible pair, under the same fit, probes, cooldowns and caps. */
export const random: Policy = (world) => {
  const { config, now, offers, luck } = world;
  const open = toOpenWork(offers);
  const pairs = world.repos.flatMap((repo) => world.tasks.map((task) => ({ repo, task, place: luck.uniform() })));
  const picks: ReturnType<Policy> = [];
  for (const { repo, task } of pairs.sort((a, b) => a.place - b.place)) {
    if (picks.length === config.tasks_per_run) break;
    const work = { repo: repo.name, kind: task.output_mode, task: task.id, label: "planned" };
    if (switchedOff(task, config) ?? undeliverable(task, repo, config) ?? !world.fits(repo, task)) continue;
    if (takesRoom(task, repo) && capReached(work, open, config)) continue;
    const runs = world.jobs.filter((job) => job.repo === repo.name && job.task === task.id);
    if (coolingDown(task, { runs }, now)) continue;
    if (takesRoom(task, repo)) open.push(work);
    picks.push({ repo, task });
  }
  return picks;
};
