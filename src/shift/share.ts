import { once } from "node:events";
import { describeError } from "../model/errors.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import type { Services } from "../pipeline/step.ts";
import { spendable } from "../quota/verdict.ts";
import type { Admission } from "../sources/source.ts";
import type { Asking, Gate, Grant, Run, Supplier } from "./gate.ts";
import { measureLoad } from "./load.ts";

const GLANCE_EVERY = 5 * MINUTE;

/** One step's lane, and its part of the allowance. */
export interface Share extends Grant {
  run: Run;
  tokens: number;
  release(): void;
}

/** Waits for a lane. The step is held to `wanted` tokens by its own limits, so no more are set aside for it. */
export async function takeShare(
  gate: Gate,
  asking: Asking,
  wanted: number,
  signal: AbortSignal,
): Promise<Share | Extract<Admission, { open: false }>> {
  let aborted: Promise<unknown> | undefined;
  for (;;) {
    const grants = await gate.ask({ ...asking, forStep: true });
    signal.throwIfAborted();
    if ("cause" in grants) return grants;
    const free = grants.find((grant) => unclaimed(grant) > 0);
    if (free) return claimShare(free, wanted);
    const runs = grants.flatMap(({ supplier }) => [...supplier.running]);
    aborted ??= once(signal, "abort");
    await Promise.race([aborted, ...runs.map(({ ended }) => ended)]);
  }
}

/** A free lane's part of what running steps cannot still spend. Zero when it is better to wait for one of them. */
function unclaimed({ supplier: { running }, verdict }: Grant): number {
  if (running.size >= verdict.lanes) return 0;
  const owed = [...running].reduce((sum, run) => sum + run.owed, 0);
  const tokens = (spendable(verdict) - owed) / (verdict.lanes - running.size);
  return tokens >= spendable(verdict) / verdict.lanes / 2 ? Math.max(1, tokens) : 0;
}

function claimShare(grant: Grant, wanted: number): Share {
  const tokens = unclaimed(grant);
  const over = new AbortController();
  const run = { stop: new AbortController(), owed: Math.min(wanted, tokens), ended: once(over.signal, "abort") };
  grant.supplier.running.add(run);
  const release = (): void => {
    grant.supplier.running.delete(run);
    over.abort();
  };
  return { ...grant, run, tokens, release };
}

export function endAll({ running }: Supplier, reason: string | undefined): void {
  if (reason) for (const { stop } of running) stop.abort(reason);
}

/**
 * Reads the quota now and then during a long step. A token limit cannot hold an agent that reports only at its end,
 * nor see the owner use up the window beside it. Returns the way to stop.
 */
export function watchQuota(supplier: Supplier, { store, config, clock }: Services): () => void {
  let glancedAt = clock();
  const timer = setInterval(async () => {
    if (clock() - glancedAt < GLANCE_EVERY) return;
    glancedAt = clock();
    const glance = async (): Promise<string | undefined> => supplier.account.glance(measureLoad(store, config));
    endAll(supplier, await glance().catch(describeError));
  }, SECOND);
  return () => clearInterval(timer);
}
