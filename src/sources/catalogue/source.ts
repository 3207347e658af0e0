import { settingsFor, watchedRepos } from "../../config/load.ts";
import { inShard } from "../../config/shard.ts";
import type { Task } from "../../config/task-schema.ts";
import { once } from "../../model/async.ts";
import type { Job, JobSummary } from "../../model/job.ts";
import type { Admission, Demand, PassedOver, Source, Supply, Work } from "../source.ts";
import { ensureDashboard } from "./attention/dashboard.ts";
import { openAndComing } from "./attention/open-work.ts";
import { discover, disowns, skipBadEntry } from "./discover.ts";
import { findTask, loadCatalogue } from "./load.ts";
import { type TaskInput, taskRecipe } from "./recipe.ts";
import { candidatesFor, ESTIMATE_SAMPLE, type Estimate, estimate, overruns } from "./selection/estimate.ts";
import { readOverview } from "./selection/overview.ts";
import type { Choice } from "./selection/select.ts";
import { specFor } from "./selection/spec.ts";

const NAME = "catalogue";

export const catalogue: Source = {
  name: NAME,
  claim: "surplus",
  open: openSupply,
  recipe: (job) => taskRecipe(job as Job<TaskInput>),
  disowns,
};

function openSupply(demand: Demand): Supply {
  const { order, config, store, clock } = demand;
  const load = once(async () => {
    const loaded = loadCatalogue(demand.home, order.task);
    if (!order.task) for (const fault of loaded.faults.values()) demand.warn(fault);
    return { ...loaded, wanted: order.task ? [findTask(loaded, order.task)] : loaded.tasks };
  });
  const findRepos = once(async () => (await discover(demand)).filter(({ name }) => inShard(name, demand.home.shard)));
  const costOf = createEstimator(demand);
  const given: Choice[] = [];
  let queue: Choice[] = [];
  /** How many of our jobs had ended when the plan, and the dashboards, were last made. */
  let plannedAt: number | undefined;
  let shownAt: number | undefined;
  const underWay = (): JobSummary[] => store.jobs.unfinished().filter(({ source }) => source === NAME);
  const progress = (): number => (order.dryRun ? 0 : given.length - underWay().length);

  function unaffordable(task: Task, admission: Admission): PassedOver | undefined {
    if (!admission.open) {
      const needsNothing = task.builtin && (task.builtin !== "fixer" || admission.cause !== "tools");
      return needsNothing ? undefined : { reason: admission.reason };
    }
    if (order.now) return undefined;
    const reason = overruns(task, costOf(task), admission.allowance, { now: clock(), started: given.length });
    return reason ? { reason, limit: "the allowance" } : undefined;
  }

  async function plan(admission: Admission): Promise<Choice[]> {
    const { wanted } = await load();
    const overview = await readOverview(await findRepos(), demand);
    const { picks, passedOver } = await overview.plan({
      tasks: wanted,
      open: openAndComing(overview.offers, demand),
      taken: [...underWay(), ...given.map(({ repo, task }) => ({ repo: repo.name, task: task.id }))],
      caps: config,
      slots: config.tasks_per_run - given.length,
      forced: order.now,
      now: clock(),
      unaffordable: (task) => unaffordable(task, admission),
    });
    for (const note of passedOver) demand.passOver(note);
    return picks;
  }

  async function workFor(choice: Choice, admission: Admission): Promise<Work> {
    const { task, look, settings, why } = choice;
    const promised = queue.reduce((sum, next) => sum + costOf(next.task).tokens, 0);
    const candidates =
      choice.isLastSlot && admission.open && !order.now
        ? candidatesFor(costOf(task), admission.allowance, { now: clock(), promised, most: settings.max_candidates })
        : 1;
    const reasons = [
      `${task.builtin ? "needs no model" : `${task.cost_tier} cost`}, ${why}`,
      candidates > 1 && `the best of ${candidates} candidates, since quota would expire and this is the last slot`,
      "pending" in look ? "pending: whether it fits the repo's files" : look.reason,
    ];
    const spec = await specFor(choice, { ...(await load()), candidates }, demand);
    return { spec, reason: reasons.filter(Boolean).join("; ") };
  }

  async function nextJob(): Promise<Work | undefined> {
    if (given.length >= config.tasks_per_run) {
      if (given.length === 0) demand.passOver({ reason: "tasks_per_run is 0.", limit: "tasks_per_run" });
      return undefined;
    }
    const admission = await demand.admit();
    // Work that needs no model keeps the same hours as the rest, unless there are none or it was asked for by name.
    const isAskedFor = order.now && order.task !== undefined && (await load()).wanted[0]?.builtin !== undefined;
    if (!admission.open && !isAskedFor && admission.cause !== "no-provider" && admission.cause !== "tools") {
      for (const { repo, task } of queue)
        demand.passOver({ repo: repo.name, task: task.id, reason: admission.reason, limit: "the allowance" });
      return undefined;
    }

    // A job that ended with nothing to publish has left room, so the slots that are left get another look.
    if (queue.length === 0 && plannedAt !== progress()) {
      plannedAt = progress();
      queue = await plan(admission);
    }
    for (let choice = queue.shift(); choice; choice = queue.shift()) {
      const { repo, task } = choice;
      const against = unaffordable(task, admission);
      if (against) demand.passOver({ ...against, repo: repo.name, task: task.id });
      const work = against
        ? undefined
        : await workFor(choice, admission).catch((error) => void skipBadEntry(repo.name, error, demand));
      if (!work) continue;
      given.push(choice);
      return work;
    }
    return undefined;
  }

  /** Only in a tick that has talked to the forge anyway, and once its jobs have stopped. */
  async function showDashboards(): Promise<void> {
    if (order.dryRun || plannedAt === undefined || shownAt === progress()) return;
    if (underWay().some(({ state }) => state === "running")) return;
    shownAt = progress();
    const repos = await findRepos();
    if (!repos.some(({ name, local }) => !local && settingsFor(config, name).dashboard)) return;
    const overview = { ...(await readOverview(repos, demand)), tasks: loadCatalogue(demand.home).tasks };
    for (const standing of overview.standings.filter(({ settings }) => settings.dashboard)) {
      await ensureDashboard(standing, overview, demand).catch((error) =>
        skipBadEntry(standing.repo.name, error, demand),
      );
    }
  }

  return {
    async next() {
      if (order.task) await load();
      if (!order.repo && config.repos.length + config.owners.length === 0) {
        const remedy = `Add \`owners\` or \`repos\` to ${demand.home.config}, or pass --repo.`;
        if (order.task || watchedRepos(config).length === 0)
          demand.passOver({ reason: `No repo is configured. ${remedy}` });
        return undefined;
      }
      const work = await nextJob();
      if (!work) await showDashboards();
      return work;
    },
  };
}

/** What one candidate of a task costs, going by the task's own jobs in all repos. */
function createEstimator({ store }: Demand): (task: Task) => Estimate {
  const samples = new Map<string, JobSummary[]>();
  const perCandidate = (job: JobSummary): JobSummary => {
    const start = job.tokens > 0 ? store.journal.first(job.id)?.event : undefined;
    const tried = (start?.type === "job-started" && (start.spec.input as Partial<TaskInput> | null)?.candidates) || 1;
    return { ...job, tokens: job.tokens / tried, ms: job.ms / tried };
  };
  return (task) => {
    if (!samples.has(task.id)) {
      const jobs = store.jobs.list({ source: NAME, task: task.id, limit: ESTIMATE_SAMPLE });
      samples.set(task.id, task.output_mode === "pr" ? jobs.map(perCandidate) : jobs);
    }
    return estimate(task, samples.get(task.id) ?? []);
  };
}
