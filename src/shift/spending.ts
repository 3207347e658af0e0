import type { AgentEvent, AgentRequest, AgentResult } from "../agents/agent.ts";
import { NightshiftError } from "../model/errors.ts";
import type { Job, JournalEntry } from "../model/job.ts";
import type { Claim } from "../model/quota.ts";
import { DAY, MINUTE, SECOND } from "../model/time.ts";
import { formatTokens } from "../model/words.ts";
import { type AgentOrder, type AgentOutcome, Pause, type Services } from "../pipeline/step.ts";
import { sizeLimits } from "../pipeline/steps/execute.ts";
import type { Gate } from "./gate.ts";
import { endAll, type Share, takeShare, watchQuota } from "./share.ts";

/** Live usage is written down in lots of this size, so that a kill forgets little of it. */
const RECORD_EVERY = 25_000;
const MAX_WASTED_TRIES = 4;
const CONTEXT_WARNING = 0.6;

export interface Spender {
  job: Job;
  claim: Claim;
  signal: AbortSignal;
  services: Services;
  gate: Gate;
}

/** Runs one agent within the allowance as it stands now, and records what it spent. */
export async function runAgent(order: AgentOrder, spender: Spender): Promise<AgentOutcome | Pause> {
  const { job, services } = spender;
  const journal = services.store.journal.of(job.id);
  const spent = journal.flatMap(({ event, at }) => (event.type === "spent" ? [{ ...event, at }] : []));
  const total = (events: typeof spent): number => events.reduce((sum, { tokens }) => sum + tokens, 0);
  const jobTokens = job.maxTokens - total(spent.filter(({ estimated }) => !estimated));
  // Only what a budget still counts can be taken off it.
  const prepaid = (name: string): number =>
    total(spent.filter(({ estimated, provider, at }) => estimated && provider === name && at > services.clock() - DAY));
  if (jobTokens <= 0) {
    return {
      end: "stopped",
      limit: "tokens",
      detail: `The job has used its ${formatTokens(job.maxTokens)} tokens`,
      tokens: 0,
    };
  }
  if (wastedTries(journal) >= MAX_WASTED_TRIES) {
    const cause = `The same step was cut short ${MAX_WASTED_TRIES} times`;
    throw new NightshiftError({
      code: "never-fits",
      reach: "job",
      cause,
      remedy: "Run it with --now, or make it smaller.",
    });
  }

  const ownTokens = Math.min(jobTokens, order.limits?.tokens ?? Infinity);
  const asking = { claim: spender.claim, provider: order.provider, prepaid };
  const share = await takeShare(spender.gate, asking, ownTokens, spender.signal);
  if ("cause" in share) return new Pause("parked", share.reason);
  const stopWatching = watchQuota(share.supplier, services);
  try {
    const { limits, binding } = limitsFor(order, share, ownTokens, services);
    const meter = createMeter(share, spender);
    const signal = AbortSignal.any([spender.signal, share.run.stop.signal]);
    const result = await (await share.supplier.agent()).run({ ...order, limits, signal, onEvent: meter.onEvent });
    const didWork = result.end !== "refused" && result.end !== "aborted";
    if (result.tokens !== null) meter.record(result.tokens, false);
    else if (didWork) meter.record(job.assumedTokens - total(spent), true);
    return await settle(result, { binding, share, spender });
  } finally {
    stopWatching();
    share.release();
  }
}

/** The tightest of the config's, the step's, the job's and the allowance's limits. `binding` names the allowance's. */
function limitsFor(
  order: AgentOrder,
  { verdict, tokens }: Share,
  ownTokens: number,
  { config, clock }: Services,
): { limits: AgentRequest["limits"]; binding: string[] } {
  const own = {
    tokens: ownTokens,
    time: Math.min(config.limits.step_minutes * MINUTE, order.limits?.totalMs ?? Infinity),
  };
  const allowed = {
    tokens,
    time: verdict.until === null ? Infinity : verdict.until - clock(),
  };
  const limits = {
    ...sizeLimits(config),
    firstOutputMs: config.limits.first_output_seconds * SECOND,
    idleMs: config.limits.idle_minutes * MINUTE,
    totalMs: Math.max(1, Math.min(own.time, allowed.time)),
    tokens: Math.ceil(Math.min(own.tokens, allowed.tokens)),
    turns: config.limits.turns,
    contextShare: order.limits?.contextShare,
  };
  return { limits, binding: (["tokens", "time"] as const).filter((limit) => allowed[limit] < own[limit]) };
}

function createMeter(
  { supplier, run }: Share,
  { job, services }: Spender,
): { onEvent(event: AgentEvent): void; record(total: number, estimated: boolean): void } {
  const { store, clock } = services;
  const log = services.log.child({ job: job.id });
  const provider = supplier.account.name;
  let recorded = 0;
  let warned = false;
  const record = (total: number, estimated: boolean): void => {
    const tokens = total - recorded;
    if (tokens <= 0) return;
    store.database.transaction(() => {
      store.spend.add({ provider, job: job.id, tokens, at: clock() });
      store.journal.append(job.id, { type: "spent", provider, tokens, estimated });
    });
    recorded = total;
    run.owed = Math.max(0, run.owed - tokens);
  };
  const onEvent = (event: AgentEvent): void => {
    if (event.kind === "message") log.debug({ text: event.text }, "agent message");
    if (event.kind === "tool") log.trace({ tool: event.name, detail: event.detail }, "agent tool call");
    if (event.kind === "usage") {
      if (event.tokens - recorded >= RECORD_EVERY) record(event.tokens, false);
      if (!warned && (event.contextShare ?? 0) >= CONTEXT_WARNING) log.warn("the agent's context is 60% full");
      warned ||= (event.contextShare ?? 0) >= CONTEXT_WARNING;
    }
    if (event.kind === "quota") endAll(supplier, supplier.account.report(event.signal));
  };
  return { onEvent, record };
}

/** What quota or the machine cut short is parked. What the job's own limits cut short is the recipe's to judge. */
async function settle(
  result: AgentResult,
  { binding, share, spender }: { binding: string[]; share: Share; spender: Spender },
): Promise<AgentOutcome | Pause> {
  const { stop } = share.run;
  if (result.end === "refused" || result.end === "aborted") {
    // Asking again is how a bad login or a fair-use stop comes to the user's notice.
    if (!spender.signal.aborted) await spender.gate.ask({ claim: spender.claim });
    const reason = stop.signal.aborted
      ? String(stop.signal.reason)
      : result.end === "refused"
        ? result.detail
        : "The machine slept.";
    return new Pause("parked", reason);
  }
  const { until } = share.verdict;
  const isAllowance =
    result.end === "stopped" &&
    binding.includes(result.limit) &&
    (result.limit === "tokens" || spender.services.clock() >= (until ?? 0) - SECOND);
  return isAllowance ? new Pause("parked", `The allowance ran out of ${result.limit}.`) : result;
}

/** How often the job was parked after spending, since it last finished a step. */
function wastedTries(journal: readonly JournalEntry[]): number {
  const since = journal.slice(journal.findLastIndex(({ event }) => event.type === "step-finished") + 1);
  return since.filter(({ event }, index) => event.type === "job-paused" && since[index - 1]?.event.type === "spent")
    .length;
}
