import { Account } from "../../../bench/harvest/account.ts";
import { HOUR_STEPS, timeOf } from "../../../bench/harvest/calendar.ts";
import { DAY, MINUTE } from "../../../src/model/time.ts";
import { DEFAULT_SETTINGS, noHabits, observe, plan } from "../../../src/quota/planner/index.ts";

/** A Monday, at midnight UTC. */
export const START = timeOf(0);
export const WEEK_HOURS = 168;

const windowOf =
  (minutes) =>
  (usedPercent, minutesLeft, now = START) => ({
    minutes,
    usedPercent,
    resetsAt: minutesLeft === null ? null : now + minutesLeft * MINUTE,
  });
export const short = windowOf(300);
export const week = windowOf((7 * DAY) / MINUTE);
export const month = windowOf((30 * DAY) / MINUTE);
export const unknown = windowOf(null);

export function decide(windows, { habits = noHabits(), now = START, claim = "surplus", reading, ...settings } = {}) {
  const whole = { at: now, windows, paidOverage: false, ...reading };
  return plan({ habits, reading: whole, now, claim, settings: { ...DEFAULT_SETTINGS, ...settings } });
}

/** An owner who uses `units` an hour between two hours of each UTC day. */
export const daily =
  (from, to, units = 8) =>
  (hour) =>
    (hour - from + 24) % 24 < (to - from + 24) % 24 ? units : 0;

/** An account without chance. A lane spends 250k tokens, which are 2 units, in five minutes. 100 units fill five hours. */
export function createRig({ cap = 500, days, lagMinutes, ...settings } = {}) {
  const account = new Account({ cap, days, lagMinutes }, 0);
  const rig = { habits: noHabits(), now: START, tokens: 0, log: [] };
  let [step, lanes] = [0, 0];

  rig.pass = (
    hours,
    { owner = () => 0, awake = () => true, unitsPerStep = 2, reshape = (windows) => windows } = {},
  ) => {
    const from = rig.log.length;
    for (const end = step + hours * HOUR_STEPS; step < end; step++) {
      const hour = step / HOUR_STEPS;
      account.begin(step);
      if (!awake(hour)) lanes = 0;
      else if (lanes > 0 || step % 3 === 0) {
        const [now, windows] = [timeOf(step), reshape(account.show())];
        rig.habits = observe(rig.habits, { at: now, windows, paidOverage: false }, rig.tokens);
        const decision = decide(windows, { ...settings, habits: rig.habits, now });
        rig.log.push({ hour, windows, ...decision });
        lanes = decision.lanes;
      }
      account.spend(owner(hour) / HOUR_STEPS, step);
      rig.tokens += (account.spend(lanes * unitsPerStep, step) / unitsPerStep) * 250_000;
    }
    rig.now = timeOf(step);
    return rig.log.slice(from);
  };
  return rig;
}

export const burns = (log) => log.filter(({ lanes }) => lanes > 0);
