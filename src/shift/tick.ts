import { setTimeout as sleep } from "node:timers/promises";
import { describeError, usageError } from "../model/errors.ts";
import type { Services } from "../pipeline/step.ts";
import { LAST_GOOD_TICK_KEY, LAST_TICK_KEY, type TickRecord } from "../report/last-tick.ts";
import { hasOtherWork } from "../sources/requested.ts";
import { isPlain, type Order } from "../sources/source.ts";
import { type Lock, tryLock } from "../store/lock.ts";
import type { Context } from "./context.ts";
import { createGate } from "./gate.ts";
import { tidyUp } from "./housekeeping.ts";
import { hasRunningJobs } from "./load.ts";
import { noteLull } from "./lull.ts";
import { seeToMorning } from "./morning.ts";
import { type RunResult, skipped } from "./result.ts";
import { createServices } from "./services.ts";
import { pauseReason, REQUEST_PREFIX, type Request, runningWatch } from "./steering.ts";

const BUSY = "Another shift is running.";

/** One start of `run`. Aborting `signal` parks the running jobs. */
export async function runTick(context: Context, order: Order, signal: AbortSignal): Promise<RunResult> {
  const startedAt = context.clock();
  const result = await takeTurn(context, order, signal);
  if (order.dryRun || signal.aborted) return result;
  // Outside the lock, so that a long shift does not hold up the brief. Such a tick, or a poll, says nothing of health.
  const isTelling = result.reason !== BUSY && !(order.polling && result.decision === "skip");
  const due = await seeToMorning(
    createServices(context, signal),
    result,
    isTelling ? { ...result, startedAt } : undefined,
  );
  if (isTelling) noteLull(context, { order, result, due });
  return result;
}

async function takeTurn(context: Context, order: Order, signal: AbortSignal): Promise<RunResult> {
  const { home, store, clock } = context;
  const stop = new AbortController();
  const forward = (): void => stop.abort(signal.reason);
  const paused = order.now ? undefined : pauseReason(store.state, clock());
  if (order.dryRun) return paused ? skipped(paused) : serveOrder(order, createServices(context, stop.signal), stop);

  const turn = tryLock(home.lock) ?? (await (order.now ? join : outwaitPoll)(context, order, signal));
  if ("decision" in turn) return turn;
  // The signal may have come during the wait for the lock.
  if (signal.aborted) forward();
  signal.addEventListener("abort", forward);
  try {
    const services = createServices(context, stop.signal);
    const result = paused ? skipped(paused) : await serveOrder(order, services, stop);
    const { decision, reason, heldBackBy, failures, warnings } = result;
    if (order.polling && decision === "skip") return result;
    services.log[failures.length > 0 ? "error" : "info"](
      { decision, reason, heldBackBy, failures, warnings },
      "tick ended",
    );
    try {
      await tidyUp(context);
      if (order.polling) return result;
      const record: TickRecord = { at: clock(), decision, reason, heldBackBy, failures };
      store.state.set(LAST_TICK_KEY, record);
      if (failures.length === 0) store.state.set(LAST_GOOD_TICK_KEY, record);
    } catch (error) {
      warnings.push(describeError(error));
    }
    return result;
  } finally {
    signal.removeEventListener("abort", forward);
    turn.release();
  }
}

/** Most ticks find no surplus, and they end before the sources and the pipeline are even loaded. */
async function serveOrder(order: Order, services: Services, stop: AbortController): Promise<RunResult> {
  const failures = new Set<string>();
  const needsUser = (error: unknown): void => void failures.add(services.outbound.redact(describeError(error)));
  const gate = createGate(services, { needsUser, dryRun: order.dryRun });
  if (isPlain(order) && !hasOtherWork(services)) {
    const grants = await gate.ask({ claim: "surplus" });
    if ("cause" in grants && (grants.cause === "quota" || grants.cause === "schedule")) {
      return { ...skipped(services.outbound.redact(grants.reason)), failures: [...failures] };
    }
  }
  const { runShift } = await import("./shift.ts");
  return runShift(order, services, stop, { gate, failures, needsUser });
}

/** `watch` takes the lock every few seconds for a poll, which must not cost the schedule its tick. */
async function outwaitPoll({ home, store }: Context, order: Order, signal: AbortSignal): Promise<RunResult | Lock> {
  for (let tries = 0; tries < 300 && !order.polling && !signal.aborted; tries++) {
    if (!runningWatch(store.state) || hasRunningJobs(store)) break;
    await sleep(100);
    const lock = tryLock(home.lock);
    if (lock) return lock;
  }
  return skipped(BUSY);
}

/** Hands the order to the running shift and waits for the result. If that shift ends first, the lock is ours. */
async function join({ home, store }: Context, order: Order, signal: AbortSignal): Promise<RunResult | Lock> {
  const key = `${REQUEST_PREFIX}${process.pid}`;
  store.state.set(key, { order, pid: process.pid } satisfies Request);
  try {
    while (!signal.aborted) {
      await sleep(100);
      const lock = tryLock(home.lock);
      const { result, refusal } = store.state.get<Request>(key) ?? {};
      if (result || refusal) lock?.release();
      if (refusal) throw usageError(refusal, "");
      if (result ?? lock) return (result ?? lock) as RunResult | Lock;
    }
    return skipped("Stopped waiting for the running shift, which goes on.");
  } finally {
    store.state.remove(key);
  }
}
