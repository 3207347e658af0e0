import { describeError, NightshiftError, reachOf } from "../model/errors.ts";
import type { Ending, JobSpec } from "../model/job.ts";
import type { Claim } from "../model/quota.ts";
import type { Services } from "../pipeline/step.ts";
import type { Admission, Demand, Order, PassedOver, Source, Work } from "../sources/source.ts";
import type { Crew } from "./crew.ts";
import type { Gate } from "./gate.ts";
import { type Course, tightestLimit } from "./held-back.ts";
import { explainIdleness, type JobReport, type RunResult } from "./result.ts";
import { loadJob, unfinishedWork } from "./resume.ts";

/** What the orders of one shift share. */
export interface Floor {
  services: Services;
  sources: readonly Source[];
  gate: Gate;
  crew: Crew;
  signal: AbortSignal;
  /** Reports a failure that every job would share, which ends the shift. */
  halt(error: unknown): void;
  wake(): void;
}

/** One order, being served. */
export interface Service {
  /** Starts all the work that there is room for. False once nothing of this order is running. */
  fill(): Promise<boolean>;
  result(): Omit<RunResult, "failures">;
}

export function serve(order: Order, floor: Floor): Service {
  const { services, gate, crew } = floor;
  const jobs: JobReport[] = [];
  const notes = new Map<string, PassedOver>();
  const warnings = new Set<string>();
  let grounds: string | undefined;
  let closed: Extract<Admission, { open: false }> | undefined;
  const course: Course = { began: services.clock(), started: 0, isClosed: false };
  let running = 0;
  let plannedTokens = 0;
  const passOver = (note: PassedOver): void =>
    void notes.set(`${note.repo} ${note.task} ${note.repo ? "" : note.reason}`, note);

  async function admit(claim: Claim): Promise<Admission> {
    const grants = await gate.ask({ claim });
    if (claim === "surplus") course.isClosed = "cause" in grants;
    if ("cause" in grants) {
      closed = grants;
      return grants;
    }
    const [{ verdict }] = grants;
    grounds ??= verdict.reason;
    if (claim === "surplus") course.allowance = verdict;
    if (crew.rivals(claim) >= grants.reduce((lanes, grant) => lanes + grant.verdict.lanes, 0)) {
      return { open: false, cause: "busy", reason: "The lanes that the allowance gives are taken." };
    }
    return {
      open: true,
      allowance: { ...verdict, tokens: verdict.tokens === null ? null : verdict.tokens - promisedTokens() },
    };
  }

  /** What jobs that are under way, or that a dry run has listed, may still spend. */
  function promisedTokens(): number {
    const { store } = services;
    const owed = [...crew.running.keys()].map((id) =>
      Math.max(0, loadJob(store, id).assumedTokens - (store.jobs.get(id)?.tokens ?? 0)),
    );
    return owed.reduce((sum, tokens) => sum + tokens, plannedTokens);
  }

  function begin(work: Work, source: Source, claim: Claim): void {
    if ("spec" in work) course.started++;
    if (order.dryRun) {
      const job =
        "spec" in work ? { ...work.spec, id: `planned-${jobs.length + 1}` } : loadJob(services.store, work.resume);
      plannedTokens += job.assumedTokens;
      jobs.push(reportOf(job, { outcome: "planned", reason: work.reason }));
      return;
    }
    if ("resume" in work && crew.running.has(work.resume)) return;
    const { job, result } = crew.start(work, source, claim);
    const index = jobs.push(reportOf(job, { outcome: "parked" })) - 1;
    running++;
    void result.then(({ fault, ...ending }) => {
      jobs[index] = reportOf(job, ending);
      // A full disk would fail every job alike.
      if (fault && (reachOf(fault) === "setup" || isDiskFull(fault))) floor.halt(fault);
      running--;
      floor.wake();
    });
  }

  let supplies = floor.sources
    .filter(({ name }) => order.sources?.includes(name) ?? true)
    .flatMap((source) => {
      const claim = order.now ? "now" : source.claim;
      const warn = (error: unknown): void => void warnings.add(describeError(error));
      const demand: Demand = { ...services, order, admit: () => admit(claim), passOver, warn };
      const unfinished = unfinishedWork(source, demand, (id) => crew.running.has(id));
      const offered = order.job ? [unfinished] : [unfinished, source.open(demand)];
      return offered.map((supply) => ({ source, claim, supply }) as const);
    });

  return {
    async fill() {
      for (const entry of supplies) {
        const { source, claim, supply } = entry;
        try {
          while (!floor.signal.aborted && crew.rivals(claim) < services.config.max_parallel) {
            const work = await supply.next();
            if (!work || floor.signal.aborted) break;
            begin(work, source, claim);
          }
          if (!floor.signal.aborted) await supply.attend?.();
        } catch (error) {
          supplies = supplies.filter((other) => other !== entry);
          if (!floor.signal.aborted) throw error;
        }
      }
      return running > 0;
    },
    result() {
      const started = (note: PassedOver): boolean =>
        jobs.some(({ repo, task }) => repo === note.repo && task === note.task);
      const passedOver = [...notes.values()].filter((note) => !started(note));
      const isGated = closed && (closed.cause !== "no-provider" || passedOver.length === 0) && grounds === undefined;
      const idle = isGated ? closed?.reason : undefined;
      const reason =
        jobs.length > 0
          ? (grounds ?? closed?.reason ?? "Unfinished work goes on.")
          : (idle ?? explainIdleness(passedOver));
      const heldBackBy = grounds && tightestLimit(passedOver, course, services);
      return {
        decision: jobs.length > 0 ? "run" : "skip",
        reason,
        jobs,
        passedOver,
        heldBackBy,
        warnings: [...warnings],
      };
    },
  };
}

function reportOf({ id, repo, task, labels }: JobSpec & { id: string }, ending: Ending): JobReport {
  return { id, repo: repo.name, task, ...labels, ...ending };
}

function isDiskFull(error: unknown): boolean {
  return reachOf(error) === "passing" && (!(error instanceof NightshiftError) || error.code === "disk-full");
}
