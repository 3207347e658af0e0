import { fileURLToPath } from "node:url";
import { stripControls } from "../outbound/controls.ts";
import type { JobReport, RunResult } from "../shift/result.ts";
import type { PassedOver } from "../sources/source.ts";

const MAX_GROUPS = 8;

export function describeRun(result: RunResult, { dryRun, verbose }: { dryRun: boolean; verbose: boolean }): string {
  const verdict = result.decision === "skip" ? "SKIP" : dryRun ? "PLAN" : "RUN";
  const passedOver = dryRun || verbose ? describePassedOver(result.passedOver, verbose) : [];
  const heldBack =
    result.heldBackBy && result.jobs.length > 0
      ? [`More quota was on offer; ${result.heldBackBy} held work back.`]
      : [];
  const lines = [`${verdict}: ${result.reason}`, ...result.jobs.flatMap(describeJob), ...passedOver, ...heldBack];
  return stripControls(lines.join("\n"));
}

function describeJob({ id, repo, task, category, output_mode, outcome, url, branch, reason }: JobReport): string[] {
  const kind = category ? ` (${category}, ${output_mode})` : "";
  const place = url?.startsWith("file:") ? fileURLToPath(url) : url;
  const details = [outcome === "branch" && branch, place, reason?.replace(/\s+/g, " ")].filter(Boolean);
  return [
    `  ${repo}  ${task}${kind}: ${outcome}${outcome === "planned" ? "" : `  [${id}]`}`,
    ...details.map((line) => `    ${line}`),
  ];
}

function describePassedOver(notes: readonly PassedOver[], verbose: boolean): string[] {
  const groups = new Map<string, string[]>();
  for (const { repo, task, reason } of notes) {
    if (repo) groups.set(reason, [...(groups.get(reason) ?? []), task ? `${task} on ${repo}` : repo]);
  }
  const lines = [...groups].map(([reason, [first, ...others]]) => {
    const more = verbose
      ? others.map((name) => `, ${name}`).join("")
      : others.length > 0
        ? ` and ${others.length} more`
        : "";
    return `  ${first}${more}: ${reason}`;
  });
  const hidden = verbose ? [] : lines.splice(MAX_GROUPS);
  if (hidden.length > 0) lines.push(`  (${hidden.length} more reasons: add --verbose)`);
  return lines.length > 0 ? ["Passed over:", ...lines] : [];
}
