import { formatDuration, HOUR } from "../../model/time.ts";
import { count } from "../../model/words.ts";
import { stripControls } from "../../outbound/controls.ts";
import { localDateTime } from "../../report/calendar.ts";
import type { LiveJob, OpenOffer, Status } from "../../report/status.ts";
import { repoLabel, shortLine } from "../../report/text.ts";
import { describeQuota, type Standing } from "../quota-view.ts";
import { table } from "../table.ts";
import { heading, historyTable, indent, nameCells, placeOf, runningTable } from "./job-view.ts";

const MOST_LISTED = 5;

interface Facts extends Status {
  scheduler: string | null;
  paused: string | null;
  shiftRunning: boolean;
  standings: Standing[];
  /** What is wrong with the config. */
  fault?: string;
}

interface View {
  now: number;
  all: boolean;
  colour: boolean;
}

export function describeStatus(facts: Facts, view: View): string {
  const { now, all, colour } = view;
  const section = (title: string, entries: readonly string[]): string => {
    const shown = all ? entries : entries.slice(0, MOST_LISTED);
    const more = shown.length < entries.length ? [`and ${entries.length - shown.length} more: add --all`] : [];
    return entries.length > 0 ? `${heading(title, colour)}\n${indent([...shown, ...more].join("\n"))}` : "";
  };
  const { running, waiting, open, resting, ended, standings } = facts;
  return [
    stripControls(table(summary(facts, now))),
    standings.length > 0 && describeQuota(standings, { now, styled: colour }),
    running.length > 0 && section("Running", [runningTable(running, now)]),
    section("Waiting for you", [...waiting.map(pausedJob), ...open.map((offer) => openOffer(offer, now))]),
    section("To go on at a later tick", resting.map(pausedJob)),
    ended.length > 0 &&
      (all
        ? section("The last 24 hours", [historyTable(ended)])
        : `${count(ended.length, "job")} ended in the last 24 hours: add --all, or run \`nightshift brief\`.`),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function summary(facts: Facts, now: number): string[][] {
  const { scheduler, paused, shiftRunning, lastTick, lastGoodTick, standings, fault } = facts;
  const when = (at: number): string => `${localDateTime(at)} (${formatDuration(now - at)} ago)`;
  const isLate = lastTick && !shiftRunning && now - lastTick.at > HOUR;
  const schedule = scheduler
    ? `Installed in ${scheduler}${isLate ? ", but ticks are overdue: run `nightshift doctor`" : ""}`
    : "Not installed: run `nightshift install`";
  const failures = lastTick?.failures ?? [];
  const rows: [string, string | false | null | undefined][] = [
    ["Schedule", schedule],
    ...(fault?.split("\n") ?? []).map((line): [string, string] => ["Nothing can run", line]),
    ["Providers", !fault && standings.length === 0 && "None: run `nightshift init`"],
    ["Pause", paused],
    ["Last good tick", lastGoodTick ? when(lastGoodTick.at) : "None yet"],
    ["Last tick", lastTick && failures.length > 0 && `${when(lastTick.at)}, which failed`],
    ...failures.map((failure): [string, string] => ["Needs you", shortLine(failure, 500)]),
    [
      lastTick?.decision === "run" ? "Why it ran" : "Why nothing ran",
      lastTick && !failures.includes(lastTick.reason) && shortLine(lastTick.reason, 500),
    ],
    ["Held back by", lastTick?.heldBackBy],
  ];
  return rows.flatMap(([name, text]) => (text ? [[name, text]] : []));
}

function pausedJob(job: LiveJob): string {
  const reason =
    job.state === "interrupted" ? `interrupted in ${job.step ?? "its first step"}` : `${job.state}: ${job.reason}`;
  return `${nameCells(job).join("  ")}  ${shortLine(reason, 300)}${job.url ? `\n  ${placeOf(job.url)}` : ""}`;
}

function openOffer({ repo, task, url, label, createdAt, seenAt }: OpenOffer, now: number): string {
  const doubt = now - seenAt > HOUR ? `, as last seen ${formatDuration(now - seenAt)} ago` : "";
  const age = `open for ${formatDuration(now - createdAt)}${doubt}`;
  return `${repoLabel(repo)}  ${shortLine(label ?? task, 80)} (${age})\n  ${placeOf(url)}`;
}
