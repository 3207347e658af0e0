import { fileURLToPath } from "node:url";
import { styleText } from "node:util";
import type { JobSummary } from "../../model/job.ts";
import { formatDuration } from "../../model/time.ts";
import { formatTokens } from "../../model/words.ts";
import { localDateTime } from "../../report/calendar.ts";
import type { LiveJob } from "../../report/status.ts";
import { repoLabel, shortLine } from "../../report/text.ts";
import { table } from "../table.ts";

export function heading(text: string, colour: boolean): string {
  return colour ? styleText("bold", text) : text;
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

export function placeOf(url: string): string {
  return shortLine(url.startsWith("file:") ? fileURLToPath(url) : url, 500);
}

/** The outcome, or the state of a job that has none. */
export function standingOf({ outcome, state }: LiveJob): string {
  return outcome ?? state;
}

export function nameCells({ id, repo, task }: Pick<JobSummary, "id" | "repo" | "task">): string[] {
  return [id, repoLabel(repo), shortLine(task, 60)];
}

/** One line for each lane. */
export function runningTable(jobs: readonly LiveJob[], now: number): string {
  return table(
    jobs.map((job) => [
      ...nameCells(job),
      shortLine(job.step ?? "starting", 60),
      formatDuration(now - job.startedAt),
      `${formatTokens(job.tokens)} tokens`,
    ]),
  );
}

export function historyTable(jobs: readonly LiveJob[]): string {
  const rows = jobs.map((job) => [
    localDateTime(job.updatedAt),
    ...nameCells(job),
    standingOf(job),
    formatTokens(job.tokens),
    job.outcome === "branch"
      ? shortLine(job.branch ?? "", 80)
      : job.url
        ? placeOf(job.url)
        : shortLine(job.reason ?? "", 80),
  ]);
  return table([["WHEN", "JOB", "REPO", "TASK", "OUTCOME", "TOKENS", "RESULT"], ...rows]);
}

/** Times in JSON are ISO 8601, as in `quota --json`. */
export function withIsoTimes(value: unknown): unknown {
  const isTime = (key: string, inner: unknown): inner is number =>
    typeof inner === "number" && /^(at|since|until|deadline)$|[a-z]At$/.test(key);
  return JSON.parse(JSON.stringify(value, (key, inner) => (isTime(key, inner) ? new Date(inner) : inner)));
}
