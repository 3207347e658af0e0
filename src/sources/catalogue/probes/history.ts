import type { Commit } from "../../../model/snapshot.ts";
import { DAY } from "../../../model/time.ts";
import { count } from "../../../model/words.ts";
import { isBot } from "../ownership/people.ts";
import { globMatcher, tally } from "../path-kinds.ts";
import { type Look, type ProbeContext, type ProbeOf, scope } from "./look.ts";

const MAX_COMMITS = 500;
const CHURN_DAYS = 365;
const NAMED_PATHS = 3;

export async function commits(probe: ProbeOf<"commits">, { snapshot, lastRunCommit }: ProbeContext): Promise<Look> {
  const tag = probe.since === "last-tag" ? await snapshot.lastTag() : undefined;
  const after = probe.since === "last-tag" ? tag : lastRunCommit;
  if (probe.since === "last-tag" && !tag) return { summary: "the repo has no tag to compare with", lines: [] };
  const log = await snapshot.log({ limit: MAX_COMMITS, after });
  const inScope = probe.files && globMatcher(probe.files);
  const found = log
    .filter((commit) => !isBot(commit) && (!probe.mentioning || mentions(commit.subject, probe.mentioning)))
    .map((commit) => (inScope ? { ...commit, paths: commit.paths.filter(inScope) } : commit))
    .filter((commit) => commit.paths.length > 0);
  const noun = probe.files || probe.mentioning ? "relevant commit" : "commit";
  const amount = found.length > 0 ? count(found.length, noun) : `no ${noun}s`;
  const since = after && `since ${tag ?? "the last run"}`;
  const range = log.length === MAX_COMMITS ? `among the latest ${MAX_COMMITS}` : "";
  const summary = [amount, "by people", range, since].filter(Boolean).join(" ");
  return { summary, lines: found.map(describe) };
}

export async function churn(probe: ProbeOf<"churn">, { snapshot, now }: ProbeContext): Promise<Look> {
  const live = new Set(snapshot.paths.filter(scope(probe.files)));
  const log = await snapshot.log({ limit: MAX_COMMITS });
  const recent = log.filter((commit) => !isBot(commit) && now - commit.at <= CHURN_DAYS * DAY);
  const changed = tally(recent.flatMap((commit) => commit.paths.filter((path) => live.has(path))));
  const range = recent.length > 0 ? `the past year's latest ${count(recent.length, "commit")}` : "the past year";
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
  const day = new Date(at).toISOString().slice(0, 10);
  return `${id.slice(0, 10)} ${day} ${subject} (${paths.slice(0, NAMED_PATHS).join(", ")}${more})`;
}
