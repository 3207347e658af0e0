import type { Receipt } from "../../model/job.ts";
import { formatDuration } from "../../model/time.ts";
import { count } from "../../model/words.ts";
import { commandLine, labelOf, type Recorded, recordedIn } from "../../report/gate/events.ts";
import type { Goalpost } from "../../report/gate/goalposts.ts";
import type { Gate } from "../../report/gate/index.ts";
import { table } from "../table.ts";
import type { Flight } from "./recorder.ts";

const RECENT_EVENTS = 10;

export function describeContract({ id, clock }: Flight, { contract, criteria }: Gate): string {
  const { goal, deadline, nonGoals, risks } = contract;
  const left = (deadline ?? 0) - clock();
  const when = left > 0 ? `in ${formatDuration(left)}` : "passed";
  const rows = criteria.map((criterion, index) => [`${index + 1}.`, criterion.status, labelOf(criterion)]);
  return lines(
    `Flight ${id}: ${goal}`,
    deadline !== undefined && `Deadline: ${new Date(deadline).toISOString().replace(/:[\d.]+Z$/, "Z")} (${when})`,
    section("Non-goals", nonGoals),
    section("Risks", risks),
    section("Done when", rows.length > 0 ? table(rows).split("\n") : []),
  );
}

export function describeVerdict(gate: Gate): string {
  return lines(
    headline(gate),
    ...gate.goalposts.map(describeGoalpost),
    section("Proven", gate.proven),
    section("Near misses", gate.nearMisses),
    section("Not proven", gate.notProven),
    gate.owed.some(({ status }) => status !== "passed") &&
      "A dropped criterion must still pass, unless the owner runs `flight accept`.",
  );
}

export function describeStatus(flight: Flight, gate: Gate): string {
  const trend = gate.trend.slice(-RECENT_EVENTS).map(({ percent }) => `${percent}%`);
  return lines(
    describeContract(flight, gate),
    trend.length > 0 && `Progress, as reported: ${trend.join(" > ")}`,
    ...gate.goalposts.map(describeGoalpost),
    ...alerts(gate),
    headline(gate),
  );
}

/** All that someone with no memory of the work needs in order to go on with it. */
export function describeBrief(flight: Flight, gate: Gate, changed: string[]): string {
  const recent = recordedIn(flight.entries()).flatMap(describeEvent).slice(-RECENT_EVENTS);
  const more = changed.length > RECENT_EVENTS ? [`and ${changed.length - RECENT_EVENTS} more`] : [];
  return lines(
    describeStatus(flight, gate),
    section("Changed files", [...changed.slice(0, RECENT_EVENTS), ...more]),
    section("Lately", recent),
    section("Not proven", gate.notProven),
  );
}

export function verdictJson({ id, checkout }: Flight, gate: Gate): object {
  return { id, repo: checkout.root, ...gate };
}

/** What needs an answer now. With `before`, drift that was known then is left out. */
export function alerts(gate: Gate, before?: Gate): string[] {
  const known = new Set(before?.drift.map(({ message }) => message));
  const drift = gate.drift.filter(({ open, message }) => open && message !== gate.stop && !known.has(message));
  const isLate = gate.stop !== undefined && !gate.drift.some(({ message }) => message === gate.stop);
  const wayOn = isLate ? "moves it with `flight init --amend --deadline`" : "has a gain to record with `flight tick`";
  return [
    ...drift.map(({ message }) => `DRIFT: ${message}`),
    ...(gate.stop
      ? [`STOP: ${gate.stop}. Run \`flight check\` and \`flight report\`, unless the owner ${wayOn}.`]
      : []),
    ...(gate.checkpointDue && !gate.stop ? ['A checkpoint is due: flight tick --progress N --note "TEXT"'] : []),
  ];
}

export function describeGoalpost(goalpost: Goalpost): string {
  return `MOVED GOALPOST: ${explainGoalpost(goalpost)}`;
}

export function explainGoalpost({ change, reason, approved }: Goalpost): string {
  return `${change}${approved ? ", which was accepted" : ""}${reason ? `. Reason given: ${reason}` : ""}`;
}

export function describeReceipt({ exitCode, ms, tree }: Receipt): string {
  const ending = exitCode === null ? "interrupted" : `exit ${exitCode}`;
  return `${ending} after ${formatDuration(ms)}, on tree ${tree.slice(0, 12)}`;
}

function headline({ green, proven, criteria, goalposts }: Gate): string {
  const moved = goalposts.length > 0 ? `, with ${count(goalposts.length, "moved goalpost")}` : "";
  return `${green ? "GREEN" : "RED"}: ${proven.length} of ${count(criteria.length, "criterion", "criteria")} proven${moved}.`;
}

function describeEvent(event: Recorded): string[] {
  if (event.kind === "work") return [`step: ${event.summary}`];
  if (event.kind === "receipt") return [`ran ${commandLine(event.receipt.argv)}: ${describeReceipt(event.receipt)}`];
  return event.kind === "checkpoint" ? [`checkpoint: ${event.percent}%${event.note ? `, ${event.note}` : ""}`] : [];
}

function section(title: string, items: readonly string[]): string | false {
  return items.length > 0 && [`${title}:`, ...items.map((item) => `  ${item.replace(/\s*\n\s*/g, " ")}`)].join("\n");
}

function lines(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join("\n");
}
