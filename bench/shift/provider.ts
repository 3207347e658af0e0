import { MINUTE } from "../../src/model/time.ts";
import { Account, type Subscription } from "../harvest/account.ts";
import { STEP_MINUTES, timeOf } from "../harvest/calendar.ts";
import { TOKENS_PER_LANE_STEP } from "../harvest/world.ts";

/** The simulator's account and person, on a clock that the caller moves. */
export class Provider {
  now = timeOf(0);
  /** The units that the person was refused. */
  refused = 0;
  /** How often the bot ran into a limit. */
  walls = 0;
  readonly tokensPerUnit: number;
  private readonly account: Account;
  private step = -1;

  constructor(
    plan: Subscription,
    private readonly demand: Float64Array,
  ) {
    this.account = new Account(plan, 0);
    this.tokensPerUnit = (TOKENS_PER_LANE_STEP * plan.drainMinutes) / STEP_MINUTES / 100;
    this.passTo(this.now);
  }

  passTo(time: number): void {
    while (timeOf(this.step + 1) <= time) {
      this.account.begin(++this.step);
      const wanted = this.demand[this.step] ?? 0;
      this.refused += wanted - this.account.spend(wanted, this.step);
    }
    this.now = Math.max(this.now, time);
  }

  /** When an agent that starts now will have used these tokens. */
  endOf(tokens: number): number {
    return this.now + Math.ceil((tokens / TOKENS_PER_LANE_STEP) * STEP_MINUTES * MINUTE);
  }

  /** False when a limit cut the work off. */
  charge(tokens: number): boolean {
    const units = tokens / this.tokensPerUnit;
    const isGranted = this.account.spend(units, this.step) > units - 1e-9;
    if (!isGranted) this.walls++;
    return isGranted;
  }

  /** The windows as Z.ai would send them. They show the use at the start of the five-minute step. */
  quotaReply(): object {
    const limits = this.account.show().map(({ minutes, usedPercent, resetsAt }) => ({
      type: "TOKENS_LIMIT",
      ...(minutes === 300 ? { unit: 3, number: 5 } : { unit: 6, number: 1 }),
      percentage: usedPercent,
      nextResetTime: resetsAt,
    }));
    return { code: 200, success: true, data: { limits } };
  }
}
