import type { Env, Home } from "../config/home.ts";
import type { ProviderConfig } from "../config/provider-schema.ts";
import type { Config } from "../config/schema.ts";
import { NightshiftError } from "../model/errors.ts";
import type { Claim, QuotaSignal } from "../model/quota.ts";
import { type Clock, DAY } from "../model/time.ts";
import type { Store } from "../store/store.ts";
import { oneLine } from "./fault.ts";
import { activeHold, addHold, explainHold, holdForMismatch, holdForRefusal, isDisproved } from "./holds.ts";
import { type Measurement, openMemory } from "./memory.ts";
import { createMeter, type Meter } from "./meter.ts";
import { DEFAULT_SETTINGS, observe } from "./planner/index.ts";
import { judgeBudget } from "./providers/budget.ts";
import { openProvider } from "./providers/index.ts";
import { ceilingsOf, judge, lanesOf, NO_READING, skip, soleModel, type Verdict } from "./verdict.ts";

export type { Verdict } from "./verdict.ts";

export interface Load {
  /** How many tokens one tick can turn into work. */
  tokensPerTick?: number;
  /** The share of ticks with quota on offer that find work. */
  uptake?: number;
  /** The most that one step may cost. */
  stepTokens?: number;
  /** What a whole job usually costs. */
  jobTokens?: number;
  /** Added to the spend that the store has for this account. Negative to leave out an estimate. */
  unrecordedTokens?: number;
}

/** One configured provider. Its spend is to be recorded under `name`. */
export interface Account {
  name: string;
  provider: ProviderConfig;
  /** A provider's fault is a skip with a reason, never an exception. Lanes may call it at the same time. */
  ask(claim: Claim, load?: Load): Promise<Verdict>;
  /** The verdict as of the last reading, with no request. */
  recall(claim: Claim, load?: Load): Verdict;
  /** Reads the quota in the middle of a step. Returns a reason when all agents on this account must end now. */
  glance(load?: Load): Promise<string | undefined>;
  /** Takes in what a running agent saw. Returns a reason when all agents on this account must end now. */
  report(signal: QuotaSignal): string | undefined;
  /** Lifts the stops that wait for the owner, and says whether there was one. */
  unblock(): boolean;
}

interface AccountParts {
  config: Pick<Config, "providers" | "budget_reserve_percent" | "max_parallel">;
  env: Env;
  store: Pick<Store, "state" | "spend" | "readings">;
  clock: Clock;
  /** Another process is running steps. Their tokens are unknown here and would pass for the owner's, so learn nothing. */
  besideShift?: boolean;
  /** Take no reading that another process made, so that this one shows whether it can read. */
  firstHand?: boolean;
  home?: Pick<Home, "dir" | "shard">;
}

export function openAccounts(parts: AccountParts): Account[] {
  return parts.config.providers.map((provider) => openAccount(provider, parts));
}

function openAccount(provider: ProviderConfig, parts: AccountParts): Account {
  const { config, env, store, clock, besideShift, firstHand } = parts;
  const name = provider.name ?? provider.kind;
  const memory = openMemory(store.state, name);
  const spentSince = (at: number, load: Load): number => store.spend.since(name, at) + (load.unrecordedTokens ?? 0);
  const maxLanes = lanesOf(provider, config.max_parallel);
  let meter: Meter | undefined;
  let glances = 0;
  /** Not stored, so that the next tick tries a mended login. */
  let refusedLogin: NightshiftError | undefined;

  function onReading({ reading, botTokens }: Measurement): void {
    store.readings.add(name, reading);
    if (!besideShift && glances === 0) memory.habits.set(observe(memory.habits.get(), reading, botTokens));
  }

  function byBudget(tokensPerDay: number, load: Load): Verdict {
    const budget = {
      tokensPerDay,
      spent: spentSince(clock() - DAY, load),
      ceilingPercent: typeof provider.ceiling_percent === "number" ? provider.ceiling_percent : 100,
      maxLanes,
      stepTokens: load.stepTokens,
    };
    return { ...NO_READING, ...judgeBudget(budget, clock()) };
  }

  async function byReading(claim: Claim, load: Load): Promise<Verdict> {
    if (provider.kind === "budget") return byBudget(provider.tokens_per_day, load);

    if (!meter) {
      const source = openProvider(provider, env, parts.home?.dir);
      const pace = { ...source.pace, outlivesProcess: source.pace.outlivesProcess && !firstHand };
      meter = createMeter({ provider: { ...source, pace }, memory, clock, onReading });
    }
    const botTokens = spentSince(0, load);
    const measurement = await meter.measure(botTokens).catch((error: unknown) => {
      if (error instanceof NightshiftError) return error;
      throw error;
    });
    if (measurement instanceof NightshiftError) return skip(NO_READING, measurement);

    const holds = memory.holds.get();
    const standing = holds.filter((hold) => !isDisproved(hold, measurement.reading));
    if (standing.length < holds.length) memory.holds.set(standing);
    return weigh({ measurement, botTokens, claim, now: clock() }, load);
  }

  function weigh(
    given: { measurement: Measurement; botTokens: number; claim: Claim; now: number },
    load: Load,
  ): Verdict {
    // Shards plan as the one bot that they add up to, and each takes its part.
    const shards = parts.home?.shard?.count ?? 1;
    const settings = {
      ...DEFAULT_SETTINGS,
      reservePercent: config.budget_reserve_percent,
      maxLanes: maxLanes * shards,
      ceilings: ceilingsOf(provider, given.measurement.reading),
      model: soleModel(provider),
      cannotBill: provider.kind === "zai" && provider.personal_plan,
      tokensPerTick: load.tokensPerTick === undefined ? DEFAULT_SETTINGS.tokensPerTick : load.tokensPerTick * shards,
      jobTokens: load.jobTokens ?? DEFAULT_SETTINGS.jobTokens,
      uptake: load.uptake ?? DEFAULT_SETTINGS.uptake,
      stepTokens: load.stepTokens ?? DEFAULT_SETTINGS.stepTokens,
    };
    const whole = judge({ ...given, habits: memory.habits.get(), settings });
    const part = (tokens: number | null): number | null => tokens && tokens / shards;
    return {
      ...whole,
      lanes: Math.ceil(whole.lanes / shards),
      tokens: part(whole.tokens),
      unbilledTokens: part(whole.unbilledTokens),
    };
  }

  function unlessHeld(verdict: Verdict): Verdict {
    const hold = activeHold(memory.holds.get(), clock());
    const stop = refusedLogin ?? (hold && explainHold(hold, name, clock()));
    return stop && !verdict.needsUser ? skip(verdict, stop) : verdict;
  }

  async function ask(claim: Claim, load: Load = {}): Promise<Verdict> {
    const restricted = memory.holds.get().some((hold) => hold.kind === "fair-use");
    // Holds are looked up after the read, during which another lane may have been turned away.
    return unlessHeld(restricted ? NO_READING : await byReading(claim, load));
  }

  function recall(claim: Claim, load: Load = {}): Verdict {
    if (provider.kind === "budget") return unlessHeld(byBudget(provider.tokens_per_day, load));
    const measurement = memory.latest.get();
    if (!measurement) return unlessHeld(skip(NO_READING, "Quota has not been read yet"));
    const { botTokens, reading } = measurement;
    return unlessHeld(weigh({ measurement, botTokens, claim, now: reading.at }, load));
  }

  async function glance(load: Load = {}): Promise<string | undefined> {
    if (provider.kind === "budget") return undefined;
    // What the step has spent may not be counted yet, and must not be learned as the owner's.
    glances++;
    const { reading, lanes, reason } = await byReading("now", load).finally(() => glances--);
    return reading && lanes === 0 ? reason : undefined;
  }

  function report(signal: QuotaSignal): string | undefined {
    if (signal.kind === "refusal" && signal.refusal === "auth") {
      const cause = `The provider refused the bot's credential (${oneLine(signal.detail)})`;
      const remedy = `Renew the credential for ${name}.`;
      refusedLogin = new NightshiftError({ code: "quota-auth", reach: "setup", cause, remedy });
      return `${cause}.`;
    }
    const now = clock();
    const holds = memory.holds.get();
    const reading = memory.latest.get()?.reading;
    const hold =
      signal.kind === "refusal"
        ? holdForRefusal(signal, { holds, reading, now })
        : reading && holdForMismatch(signal.windows, reading, now);
    if (hold) memory.holds.set(addHold(holds, hold));
    else if (signal.kind === "windows") meter?.note(signal.windows);
    return hold && hold.kind !== "back-off" ? `${hold.cause}.` : undefined;
  }

  function unblock(): boolean {
    const holds = memory.holds.get();
    const timed = holds.filter((hold) => hold.until !== null);
    memory.holds.set(timed);
    return timed.length < holds.length;
  }

  return { name, provider, ask, glance, recall, report, unblock };
}
