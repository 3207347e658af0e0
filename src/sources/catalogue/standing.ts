import { settingsFor } from "../../config/load.ts";
import type { RepoSettings } from "../../config/schema.ts";
import type { Task } from "../../config/task-schema.ts";
import type { Offer } from "../../forge/forge.ts";
import { once } from "../../model/async.ts";
import type { JobSummary } from "../../model/job.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { HOUR } from "../../model/time.ts";
import { finishedSteps } from "../../pipeline/replay.ts";
import { forgeFor } from "../../pipeline/step.ts";
import { configuredProject } from "../../pipeline/steps/survey.ts";
import { createGit } from "../../workspace/git.ts";
import { createSnapshot } from "../../workspace/snapshot.ts";
import type { Demand } from "../source.ts";
import { type Candidate, isListed } from "./discover.ts";
import { misfit, type RepoFacts, referencesFor } from "./fit.ts";
import { runProbe } from "./probes/run-probe.ts";
import { repoMap } from "./repo-map.ts";

const RUNS_KEPT = 6;
const MISFITS_VALID = 6 * HOUR;

/** What a look at the repo's files says of a task. `pending`: a dry run, which fetches nothing, could not look. */
export type Look =
  { against: string } | { pending: true } | { references: string[]; evidence: string; map: string; reason?: string };

/** What selection knows of one repo. Each part is read when it is first needed. */
export interface Standing {
  repo: Candidate;
  settings: RepoSettings;
  /** The task's ended jobs here, latest first. */
  runs(task: Task): JobSummary[];
  offers(): Promise<Offer[]>;
  /** Why the task did not fit when we last looked, if nothing has been pushed since. */
  knownMisfit(task: Task): string | undefined;
  look(task: Task): Promise<Look>;
}

interface Misfits {
  at: number;
  pushedAt: number | null;
  reasons: Record<string, string>;
}

export function createStanding(repo: Candidate, demand: Demand): Standing {
  const { store, order, clock } = demand;
  const settings = settingsFor(demand.config, repo.name);
  const runs = new Map<string, JobSummary[]>();
  const key = `misfits:${repo.name}`;
  const pushedAt = isListed(repo) ? repo.pushedAt : null;
  const stored = store.state.get<Misfits>(key);
  const isValid =
    stored && !order.now && pushedAt !== null && stored.pushedAt === pushedAt && clock() - stored.at < MISFITS_VALID;
  const misfits = isValid ? stored : { at: clock(), pushedAt, reasons: {} };

  const read = once(async () => {
    const snapshot = await snapshotOf(repo, demand);
    const project = await configuredProject(snapshot, settings, demand.hasTool);
    const facts: RepoFacts = {
      ...project,

      paths: snapshot.paths,
      hasTool: demand.hasTool,
    };
    return { snapshot, project, facts };
  });

  async function look(task: Task): Promise<Look> {
    if (order.dryRun && !repo.local) return { pending: true };
    const { snapshot, project, facts } = await read();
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
    const last = standing.runs(task).find(({ outcome }) => outcome !== "error");
    const lastRunCommit =
      last && finishedSteps(store.journal.of(last.id)).find((step) => step.position)?.position?.base;
    const { worthwhile, reason, evidence } = await runProbe(probe, { snapshot, lastRunCommit, now: clock() });
    return worthwhile || order.now ? { ...found, evidence, reason } : { against: reason };
  }

  const standing: Standing = {
    repo,
    settings,
    runs({ id }) {
      const found =
        runs.get(id) ??
        store.jobs.list({ repo: repo.name, task: id, limit: RUNS_KEPT }).filter(({ state }) => state === "ended");
      runs.set(id, found);
      return found;
    },
    offers: once(async () => (await forgeFor(demand, repo)).listOffers(repo)),
    knownMisfit: ({ id }) => misfits.reasons[id],
    async look(task) {
      const seen = await look(task);
      if ("against" in seen && pushedAt !== null) {
        misfits.reasons[task.id] = seen.against;
        store.state.set(key, misfits);
      }
      return seen;
    },
  };
  return standing;
}

async function snapshotOf(repo: Candidate, { order, env, workspaces }: Demand): Promise<Snapshot> {
  if (order.dryRun) {
    const git = createGit(env).with("-C", repo.name);
    return createSnapshot(git, await git.text(["rev-parse", repo.defaultBranch]));
  }
  const mirror = await workspaces.mirror(repo);
  return mirror.snapshot(await mirror.update());
}
