import { settingsFor } from "../../../config/load.ts";
import { findTaskFiles } from "../../../config/task-files.ts";
import type { Task } from "../../../config/task-schema.ts";
import type { Offer } from "../../../forge/forge.ts";
import { once } from "../../../model/async.ts";
import type { JobSummary } from "../../../model/job.ts";
import type { Snapshot } from "../../../model/snapshot.ts";
import { HOUR } from "../../../model/time.ts";
import { finishedSteps } from "../../../pipeline/replay.ts";
import { configuredProject } from "../../../pipeline/steps/survey.ts";
import { createGit } from "../../../workspace/git.ts";
import { createSnapshot } from "../../../workspace/snapshot.ts";
import type { Demand } from "../../source.ts";
import { readBoxes, type Steering, UNSTEERED } from "../attention/boxes.ts";
import { lastJobsOn } from "../attention/ledger.ts";
import { readWishes, type Wishes } from "../attention/repo-file.ts";
import type { Ledger } from "../attention/trace.ts";
import { type Candidate, isListed } from "../discover.ts";
import { misfit, type RepoFacts, referencesFor } from "../fit/fit.ts";
import { repoMap } from "../fit/repo-map.ts";
import { runProbe } from "../probes/run-probe.ts";
import type { Look, Standing } from "./select.ts";

const RUNS_KEPT = 6;
const SIGHT_VALID = 6 * HOUR;

/** What the repo's files showed when we last fetched them. */
interface Sight {
  at: number;
  pushedAt: number | null;
  misfits: Record<string, string>;
  wishes?: Wishes;
}

export function standingOf(repo: Candidate, known: { ledger?: Ledger; dashboard?: Offer }, demand: Demand): Standing {
  const runs = new Map<string, JobSummary[]>();
  return {
    repo,
    settings: settingsFor(demand.config, repo.name),
    ledger: known.ledger,
    steering: steeringOf(known.dashboard, demand),
    recent: lastJobsOn(repo.name, demand),
    runs(task) {
      const found = runs.get(task) ?? runsOf(repo, task, demand);
      runs.set(task, found);
      return found;
    },
    misfits: sightOf(repo, demand).misfits,
  };
}

export function steeringOf(dashboard: Offer | undefined, demand: Demand): Steering {
  if (!dashboard || !settingsFor(demand.config, dashboard.repo).dashboard) return UNSTEERED;
  return readBoxes(dashboard, (task) => lastJobsOn(dashboard.repo, demand, task)[0]?.startedAt ?? 0);
}

function runsOf({ name }: Candidate, task: string, { store }: Demand): JobSummary[] {
  const jobs = store.jobs.list({ source: "catalogue", repo: name, task, limit: RUNS_KEPT });
  return jobs.filter(({ state }) => state === "ended");
}

function sightOf(repo: Candidate, { store, order, clock }: Demand): Sight {
  const pushedAt = isListed(repo) ? repo.pushedAt : null;
  const stored = store.state.get<Sight>(`sight:${repo.name}`);
  const isValid = stored && !order.now && stored.pushedAt === pushedAt && clock() - stored.at < SIGHT_VALID;
  // A dry run cannot read the repo's own file, so it goes by what that said last.
  return isValid ? stored : { at: clock(), pushedAt, misfits: {}, wishes: order.dryRun ? stored?.wishes : undefined };
}

/** Answers that need a repo's files, which are fetched when first needed. */
export interface RepoFiles {
  wishes(): Promise<Wishes>;
  look(task: Task, hasIssue: boolean): Promise<Look>;
}

export function openFiles(repo: Candidate, demand: Demand): RepoFiles {
  const { store, order, clock } = demand;
  const isOutOfReach = order.dryRun && !repo.local;
  const sight = sightOf(repo, demand);
  const remember = (): void => {
    if (sight.pushedAt !== null && !order.dryRun) store.state.set(`sight:${repo.name}`, sight);
  };
  const fetch = once(() => snapshotOf(repo, demand));
  const detect = once(async () =>
    configuredProject(await fetch(), settingsFor(demand.config, repo.name), demand.hasTool),
  );

  async function look(task: Task, hasIssue: boolean): Promise<Look> {
    const [snapshot, project] = await Promise.all([fetch(), detect()]);
    const facts: RepoFacts = { ...project, paths: snapshot.paths, hasTool: demand.hasTool };
    const runsCode = task.proof !== undefined || (task.output_mode === "pr" && task.applies.code);
    const against =
      misfit(task, facts) ??
      (runsCode && project.missingTools.length > 0
        ? `this machine has no ${project.missingTools.join(" or ")}`
        : undefined) ??
      (task.builtin === "fixer" && project.fixers.length === 0 ? "the repo has no linter that can fix" : undefined);
    if (against) return { against };

    const found = { references: referencesFor(task, facts), map: repoMap(snapshot.paths), evidence: "" };
    const { probe } = task;
    if (!probe || probe.kind === "outdated") return found;
    if (probe.kind === "linter") {
      const hasLinter = project.checks.some(({ kind }) => kind === "lint");
      return hasLinter || !probe.required || order.now ? found : { against: "the repo has no linter" };
    }
    const last = runsOf(repo, task.id, demand).find(({ outcome }) => outcome !== "error");
    const lastRunCommit =
      last && finishedSteps(store.journal.of(last.id)).find((step) => step.position)?.position?.base;
    const { worthwhile, reason, evidence } = await runProbe(probe, { snapshot, lastRunCommit, now: clock() });
    if (worthwhile || order.now) return { ...found, evidence, reason };
    // The fix of the last finding often takes away what the probe looks for. A probe for commits sees that fix.
    const mayBeFixed = hasIssue && probe.kind !== "commits" && lastRunCommit !== snapshot.commit;
    return mayBeFixed
      ? { ...found, reason: `${reason}, so it only ticks off what is fixed`, ticksOffOnly: true }
      : { against: reason };
  }

  return {
    async wishes() {
      if (isOutOfReach) return sight.wishes ?? { limits: [] };
      sight.wishes ??= await readWishes(await fetch(), [...findTaskFiles(demand.home).keys()]);
      remember();
      return sight.wishes;
    },
    async look(task, hasIssue) {
      if (isOutOfReach) return { pending: true };
      const seen = await look(task, hasIssue);
      if ("against" in seen) {
        sight.misfits[task.id] = seen.against;
        remember();
      }
      return seen;
    },
  };
}

async function snapshotOf(repo: Candidate, { order, env, workspaces }: Demand): Promise<Snapshot> {
  if (order.dryRun) {
    const git = createGit(env).with("-C", repo.name);
    return createSnapshot(git, await git.text(["rev-parse", repo.defaultBranch]));
  }
  const mirror = await workspaces.mirror(repo);
  return mirror.snapshot(await mirror.update());
}
