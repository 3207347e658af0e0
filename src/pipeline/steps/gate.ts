import type { JournalEntry } from "../../model/job.ts";
import {
  type Contract,
  type Criterion,
  type Gate,
  type GateEvent,
  gateNote,
  readGate,
} from "../../report/gate/index.ts";
import { checkRecord } from "../../store/verify.ts";
import { perform, type Recipe } from "../step.ts";
import { runCommands } from "./commands.ts";
import type { Run } from "./execute.ts";
import type { Setup } from "./install.ts";
import { shellCommand } from "./survey.ts";

export interface Consultation {
  /** Give it in a job's first consultation, before any work. The owner has approved it. */
  contract?: Contract;
  /** What was done since the last consultation, in a line. The files are read from git. */
  work?: string;
  /** Progress is these and the criteria that pass, unless `percent` is given. */
  phases: { finished: number; total: number };
  percent?: number;
  note?: string;
  /** The jobs that tried this work before, oldest first. */
  earlier?: readonly string[];
}

export type Verdict = Pick<Gate, "green" | "objections" | "stop" | "drift" | "goalposts" | "proven" | "notProven">;

/** Runs each criterion's command on the head. The receipts count at the next consultation. */
export function runCriteria(criteria: readonly Criterion[], setup: Setup): Recipe<Run[]> {
  const commands = criteria.flatMap(({ command }) => (command ? [shellCommand(command)] : []));
  return runCommands({ name: "criteria", commands, setup, on: "head" });
}

/** Records the head's tree, and a checkpoint if there is progress or one is due, and says where the job stands. */
export function consultGate({ contract, work, phases, percent, note, earlier = [] }: Consultation): Recipe<Verdict> {
  return perform({
    name: "gate",
    async perform({ job, store, clock, outbound, workspace: open }) {
      const workspace = await open();
      const jobs = [...earlier, job.id];
      const entries: JournalEntry[] = jobs.flatMap((id) => store.journal.of(id));
      const situation = { now: clock(), integrity: await checkRecord(store, jobs) };
      const events: GateEvent[] = [];
      const add = (event: GateEvent): void => {
        events.push(event);
        entries.push({ seq: 0, at: situation.now, job: job.id, event: gateNote(outbound.redactData(event)) });
      };
      const read = (): Gate => {
        const gate = readGate(entries, situation);
        if (!gate) throw new Error("The gate was consulted before it had a contract");
        return gate;
      };

      if (contract) add({ kind: "contract", contract, approved: true });
      const tree = await workspace.treeOf(workspace.position().head);
      if (work !== undefined) {
        const files = await workspace.git.fields(["diff", "-z", "--name-only", read().tree ?? tree, tree]);
        add({ kind: "work", summary: work, files });
      }
      add({ kind: "tree", tree });

      const { criteria, proven, trend, checkpointDue } = read();
      const share = (phases.finished + proven.length) / Math.max(1, phases.total + criteria.length);
      const now = { percent: Math.floor(percent ?? 100 * share), finished: phases.finished };
      const isGain = (key: keyof typeof now): boolean => now[key] > Math.max(0, ...trend.map((one) => one[key] ?? 0));
      if (checkpointDue || isGain("percent") || isGain("finished")) add({ kind: "checkpoint", ...now, note });

      const { green, objections, stop, drift, goalposts, notProven } = read();
      return { gate: events, green, objections, stop, drift, goalposts, proven, notProven };
    },
  });
}
