import type { Task } from "../../config/task-schema.ts";
import { once } from "../../model/async.ts";
import type { Job, JobSpec } from "../../model/job.ts";
import { TIER_TOKENS } from "../../model/task.ts";
import { paragraphs, quoted } from "../../pipeline/prompts.ts";
import type { Admission, Demand, PassedOver, Source, Supply, Work } from "../source.ts";
import type { OpenWork } from "./caps.ts";
import { discover, isAllowed } from "./discover.ts";
import { staysLocal } from "./eligibility.ts";
import { ESTIMATE_SAMPLE, type Estimate, estimate, overruns } from "./estimate.ts";
import { type Catalogue, findTask, loadCatalogue } from "./load.ts";
import { readOpenWork } from "./open-work.ts";
import { type TaskInput, taskRecipe } from "./recipe.ts";
import { type Pick, select } from "./select.ts";
import { createStanding } from "./standing.ts";

const NAME = "catalogue";

export const catalogue: Source = {
  name: NAME,
  claim: "surplus",
  open: openSupply,
  recipe: (job) => taskRecipe(job as Job<TaskInput>),
  disowns: ({ repo }, config) => (isAllowed(repo.name, config) ? undefined : "The config no longer allows this repo."),
};

function openSupply(demand: Demand): Supply {
  const { order, config, store, clock } = demand;
  const load = once(async () => {
    const loaded = loadCatalogue(demand.home);
    if (!order.task) for (const fault of loaded.faults.values()) demand.warn(fault);
    return { ...loaded, tasks: order.task ? [findTask(loaded, order.task)] : loaded.tasks };
  });
  const findRepos = once(() => discover(demand));
  const given: Pick[] = [];
  let queue: Pick[] = [];
  let plannedWith: string | undefined;
  const costOf = (task: Task): Estimate => estimate(task, store.jobs.list({ task: task.id, limit: ESTIMATE_SAMPLE }));
  const underWay = (): { id: string; repo: string; task: string }[] =>
    store.jobs.unfinished().filter(({ source }) => source === NAME);

  function unaffordable(task: Task, admission: Admission): PassedOver | undefined {
    if (!admission.open) {
      const needsNothing = task.builtin && (task.builtin !== "fixer" || admission.cause !== "tools");
      return needsNothing ? undefined : { reason: admission.reason };
    }
    if (order.now) return undefined;
    const reason = overruns(task, costOf(task), admission.allowance, { now: clock(), started: given.length });
    return reason ? { reason, limit: "the allowance" } : undefined;
  }

  async function plan(admission: Admission): Promise<Pick[]> {
    const { tasks } = await load();
    const repos = await findRepos();
    const running = underWay();
    const open = await readOpenWork(demand, repos);
    const coming = running.flatMap(({ id, repo, task: taskId }): OpenWork[] => {
      const task = tasks.find((known) => known.id === taskId);
      const isCounted = !task || staysLocal(task) || open.some((work) => work.repo === repo && work.task === taskId);
      return isCounted ? [] : [{ repo, kind: task.output_mode, task: taskId, label: `job ${id}` }];
    });
    const taken = [...running, ...given.map(({ standing, task }) => ({ repo: standing.repo.name, task: task.id }))];
    return select(
      {
        standings: repos.map((repo) => createStanding(repo, demand)),
        tasks,
        open: [...open, ...coming],
        slots: config.tasks_per_run - given.length,
        unaffordable: (task) => unaffordable(task, admission),
        isTaken: (repo, task) => taken.some((job) => job.repo === repo && job.task === task),
      },
      demand,
    );
  }

  async function next(): Promise<Work | undefined> {
    if (order.task) await load();
    if (!order.repo && config.repos.length + config.owners.length === 0) {
      demand.passOver({
        reason: `No repo is configured. Add \`owners\` or \`repos\` to ${demand.home.config}, or pass --repo.`,
      });
      return undefined;
    }
    if (given.length >= config.tasks_per_run) {
      demand.passOver({ reason: `tasks_per_run (${config.tasks_per_run}) is reached`, limit: "tasks_per_run" });
      return undefined;
    }
    const admission = await demand.admit();
    // Work that needs no model keeps the same hours as the rest, unless there are none or it was asked for by name.
    const isAskedFor = order.now && order.task !== undefined && (await load()).tasks[0]?.builtin !== undefined;
    if (!admission.open && !isAskedFor && admission.cause !== "no-provider" && admission.cause !== "tools")
      return undefined;

    // A job that ended with nothing to publish has left room, so the slots that are left get another look.
    const situation = order.dryRun ? "" : `${given.length - underWay().length}`;
    if (queue.length === 0 && plannedWith !== situation) queue = await plan(admission);
    plannedWith ??= situation;
    if (queue.length === 0) plannedWith = situation;

    for (let pick = queue.shift(); pick; pick = queue.shift()) {
      const against = unaffordable(pick.task, admission);
      if (against) demand.passOver({ ...against, repo: pick.standing.repo.name, task: pick.task.id });
      else {
        given.push(pick);
        return { spec: specFor(pick, await load(), demand), reason: reasonFor(pick) };
      }
    }
    return undefined;
  }
  return { next };
}

function specFor(
  { standing, task, look }: Pick,
  { reference }: Catalogue,
  { config, order }: Demand,
): JobSpec<TaskInput> {
  const { name, local, defaultBranch, cloneUrl, webUrl, isPrivate } = standing.repo;
  const { settings } = standing;
  const seen = "pending" in look ? { references: [], evidence: "", map: "" } : look;
  const assumedTokens = task.builtin ? 0 : TIER_TOKENS[task.cost_tier].most;
  const brief = paragraphs(
    `# Task: ${task.name}\n${task.instructions}`,
    ...seen.references.map((file) => quoted("reference", reference(file))),
    quoted("repository-map", seen.map),
    seen.evidence && quoted("leads", seen.evidence),
  );
  return {
    source: NAME,
    repo: { name, local, defaultBranch, cloneUrl, webUrl, isPrivate },
    task: task.id,
    labels: { category: task.category, output_mode: task.output_mode },
    assumedTokens,
    maxTokens: task.builtin ? 0 : (config.limits.job_tokens ?? Math.max(1_000_000, 3 * assumedTokens)),
    input: {
      task,
      brief,
      forced: order.now,
      rounds: settings.max_review_iterations,
      bounds: { maxLines: settings.max_diff_lines, lifted: task.lifts ? [task.lifts] : [] },
      titlePrefix: settings.title_prefix,
    },
  };
}

function reasonFor({ standing, task, look }: Pick): string {
  const history = standing.runs(task).length > 0 ? "due again" : "not run here before";
  const seen = "pending" in look ? "pending: whether it fits the repo's files" : look.reason;
  return [`${task.builtin ? "needs no model" : `${task.cost_tier} cost`}, ${history}`, seen].filter(Boolean).join("; ");
}
