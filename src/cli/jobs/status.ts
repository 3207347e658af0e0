import { type Env, findHome } from "../../config/home.ts";
import { loadConfig } from "../../config/load.ts";
import { outsideSchedule } from "../../config/schedule.ts";
import { describeError } from "../../model/errors.ts";
import { openAccounts } from "../../quota/account.ts";
import { gatherStatus, liveJob } from "../../report/status.ts";
import { shortLine } from "../../report/text.ts";
import { readInstallation, TICK_NAME } from "../../setup/installation.ts";
import { measureLoad } from "../../shift/load.ts";
import { pauseReason } from "../../shift/steering.ts";
import { heldSince } from "../../store/lock.ts";
import { openStore, type Store } from "../../store/store.ts";
import type { DefineCommand } from "../command.ts";
import { type Standing, standingOf, toJson } from "../quota-view.ts";
import { findJob, ID_HELP } from "./find-job.ts";
import { historyTable, withIsoTimes } from "./job-view.ts";
import { describeStatus } from "./status-view.ts";

export const statusCommand: DefineCommand = (command, terminal) => {
  command
    .argument("[id]", `only this job: ${ID_HELP}`)
    .option("--all", "cut no list short, and add the jobs of the last 24 hours")
    .option("--json", "print JSON")
    .action((typed: string | undefined, { all = false, json }: { all?: boolean; json?: boolean }) => {
      const home = findHome(terminal.env);
      const store = openStore(home, Date.now);
      const now = Date.now();
      const shiftSince = heldSince(home.lock);
      if (typed !== undefined) {
        const job = liveJob(findJob(store, typed), shiftSince);
        if (json) return terminal.printJson(withIsoTimes(job));
        const detail = job.state === "running" ? job.step : job.url && job.reason;
        return terminal.print([historyTable([job]), detail && shortLine(detail, 500)].filter(Boolean).join("\n"));
      }
      const status = {
        scheduler: readInstallation(home, TICK_NAME)?.scheduler ?? null,
        paused: pauseReason(store.state, now) ?? null,
        shiftRunning: shiftSince !== undefined,
        ...gatherStatus(store, { now, shiftSince }),
      };
      const quota = recallQuota(terminal.env, store, now);
      if (json)
        terminal.printJson(withIsoTimes({ ...status, configFault: quota.fault ?? null, ...toJson(quota.standings) }));
      else terminal.print(describeStatus({ ...status, ...quota }, { now, all, colour: terminal.colour }));
    });
};

/** A bad config stops every tick, which is just what `status` must still be able to say. */
function recallQuota(env: Env, store: Store, now: number): { standings: Standing[]; fault?: string } {
  try {
    const home = findHome(env);
    const config = loadConfig(home);
    const load = measureLoad(store, config);
    const closed = outsideSchedule(config.schedule, now);
    const accounts = openAccounts({ config, env, store, home, clock: () => now });
    return { standings: accounts.map((account) => standingOf(account, account.recall("surplus", load), closed)) };
  } catch (error) {
    return { standings: [], fault: describeError(error) };
  }
}
