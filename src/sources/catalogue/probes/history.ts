import type { Commit } from "../../../model/snapshot.ts";
import { DAY } from "../../../model/time.ts";
import { count } from "../../../model/words.ts";
import { globMatcher, tally } from "../fit/path-kinds.ts";
import { isHousekeeper } from "../ownership/people.ts";
import { day } from "../ownership/writing.ts";
import { type Look, type ProbeContext, type ProbeOf, scope } from "./look.ts";

const MAX_COMMITS = 500;
const CHURN_DAYS = 365;
const NAMED_PATHS = 3;

export async function commits(probe: ProbeOf<"commits">, context: ProbeContext): Promise<Look> {
  const { snapshot, lastRunCommit, now } = context;
  const { since, files, mentioning, within_days } = probe;
  const tag = since === "last-tag" ? await snapshot.lastTag() : undefined;
  if (since === "last-tag" && !tag) return { summary: "the repo has no tag to compare with", lines: [] };
  const after = tag ? `refs/tags/${tag}` : lastRunCommit;
  const log = await snapshot.log({ limit: MAX_COMMITS, after });
  const inScope = files ? globMatcher(files) : () => true;
  const found = log
    .filter((commit) => !isHousekeeper(commit) && (!mentioning || mentions(commit.subject, mentioning)))
    .filter((commit) => !within_days || now - commit.at <= within_days * DAY)
    .map((commit) => ({ ...commit, paths: commit.paths.filter(inScope) }))
    .filter((commit) => commit.paths.length > 0);
  const noun = files || mentioning ? "relevant commit" : "commit";
  const summary = [
    found.length > 0 ? count(found.length, noun) : `no ${noun}s`,
    within_days
      ? `in the past ${count(within_days, "day")}`
      : log.length === MAX_COMMITS && `among the latest ${MAX_COMMITS}`,
    after && `since ${tag ?? "the last run"}`,
    found.length === 0 && log.some(isHousekeeper) && "(bots aside)",
  ];
  return { summary: summary.filter(Boolean).join(" "), lines: found.map(describe) };
}

export async function churn(probe: ProbeOf<"churn">, { snapshot, now }: ProbeContext): Promise<Look> {
  const live = new Set(snapshot.paths.filter(scope(probe.files)));
  const log = await snapshot.log({ limit: MAX_COMMITS });
  const recent = log.filter((commit) => !isHousekeeper(commit) && now - commit.at <= CHURN_DAYS * DAY);
  const changed = tally(recent.flatMap((commit) => commit.paths.filter((path) => live.has(path))));
  const range = recent.length > 0 ? `the latest ${count(recent.length, "commit")}` : "the past year";
  return {
    summary: `${changed.length > 0 ? count(changed.length, "source file") : "no source files"} changed in ${range}`,
    lines: changed.map(([path, times]) => `${path}: ${count(times, "commit")}`),
  };
}

function mentions(subject: string, starts: readonly string[]): boolean {
  const words = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")}`;
  return starts.some((start) => words(subject).includes(words(start)));
}

function describe({ id, at, subject, paths }: Commit): string {
  const more = paths.length > NAMED_PATHS ? `, +${paths.length - NAMED_PATHS}` : "";
  return `${id.slice(0, 10)} ${day(at)} ${subject} (${paths.slice(0, NAMED_PATHS).join(", ")}${more})`;
}
