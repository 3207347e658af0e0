import type { Agent } from "../agents/agent.ts";
import { outsideSchedule } from "../config/schedule.ts";
import { once } from "../model/async.ts";
import { describeError } from "../model/errors.ts";
import type { Claim } from "../model/quota.ts";
import type { Services } from "../pipeline/step.ts";
import { type Account, openAccounts, type Verdict } from "../quota/account.ts";
import type { Admission } from "../sources/source.ts";
import { hasRunningJobs, measureLoad, offerRecorder } from "./load.ts";

/** An agent that is running, or about to. */
export interface Run {
  /** Aborting it ends the agent. */
  stop: AbortController;
  /** What it may still spend, beyond what is in the store. */
  owed: number;
  /** Settles once it has given up its lane. */
  ended: Promise<unknown>;
}

/** An account with the agent that draws on it. */
export interface Supplier {
  account: Account;
  /** Throws when the sandbox, the agent or its credential is missing. */
  agent(): Promise<Agent>;
  running: Set<Run>;
}

export interface Grant {
  supplier: Supplier;
  verdict: Verdict;
}

export interface Asking {
  claim: Claim;
  provider?: string;
  /** An estimate that the asking job was charged up front, which must not stop that same job. */
  prepaid?(provider: string): number;
  /** A step is asking, and will run if it may. */
  forStep?: boolean;
}

/** Decides whether quota may be spent now, and whose. */
export interface Gate {
  /** The open accounts, the one whose quota expires first at the front, or why none is open. */
  ask(asking: Asking): Promise<[Grant, ...Grant[]] | Extract<Admission, { open: false }>>;
}

/** `needsUser` hears of what only the user can mend. A dry run starts nothing, so it goes on without the tools. */
export function createGate(
  services: Services,
  { needsUser, dryRun }: { needsUser(error: unknown): void; dryRun: boolean },
): Gate {
  const { config, store, clock, env, home, sandbox, outbound } = services;
  const suppliers = openAccounts({ ...services, besideShift: dryRun && hasRunningJobs(store) }).map(
    (account): Supplier => {
      const agent = once(async () => {
        const { createAgent } = await import("../agents/index.ts");
        const made = createAgent({
          provider: account.provider,
          sandbox,
          env,
          stateDir: home.dir,
          addSecret: outbound.addSecret,
          forgeSecrets: services.forgeSecrets,
        });
        await Promise.all([sandbox.ensureWorking(), made.ensureReady()]);
        return made;
      });
      return { account, agent, running: new Set() };
    },
  );
  const noteOffer = offerRecorder(store);
  const labelled = ({ account }: Supplier, reason: string): string =>
    suppliers.length > 1 ? `${account.name}: ${reason}` : reason;

  return {
    async ask({ claim, provider, prepaid, forStep = false }) {
      const closed =
        claim === "surplus" || claim === "approved" ? outsideSchedule(config.schedule, clock()) : undefined;
      const asked = suppliers.filter(({ account }) => provider === undefined || account.name === provider);
      const load = measureLoad(store, config);
      // Quota is read outside the schedule too, since that is when the owner's habits show.
      const grants = await Promise.all(
        asked.map(async (supplier): Promise<Grant> => {
          const unrecordedTokens =
            supplier.account.provider.kind === "budget" ? -(prepaid?.(supplier.account.name) ?? 0) : 0;
          return { supplier, verdict: await supplier.account.ask(claim, { ...load, unrecordedTokens }) };
        }),
      );
      for (const { verdict } of grants) if (verdict.needsUser) needsUser(verdict.needsUser);
      if (closed) return { open: false, cause: "schedule", reason: `It is ${closed.reason}.` };
      if (asked.length === 0) {
        const reason = provider
          ? `No provider is named "${provider}".`
          : "No provider is configured, so only tasks that need no model can run.";
        return { open: false, cause: "no-provider", reason };
      }

      const ready: Grant[] = [];
      const faults: string[] = [];
      for (const grant of grants.filter(({ verdict }) => verdict.lanes > 0)) {
        try {
          if (!dryRun) await grant.supplier.agent();
          ready.push(grant);
        } catch (error) {
          needsUser(error);
          faults.push(labelled(grant.supplier, describeError(error)));
        }
      }
      const expiry = ({ verdict }: Grant): number => verdict.expiresAt ?? Number.MAX_SAFE_INTEGER;
      const [first, ...others] = ready.sort((a, b) => expiry(a) - expiry(b));
      if (first?.verdict.expiresAt && claim === "surplus" && !dryRun) noteOffer(forStep);
      if (first) return [first, ...others];
      if (faults.length > 0) return { open: false, cause: "tools", reason: faults.join(" ") };
      return {
        open: false,
        cause: "quota",
        reason: grants.map(({ supplier, verdict }) => labelled(supplier, verdict.reason)).join(" "),
      };
    },
  };
}
