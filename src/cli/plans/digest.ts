import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../../model/time.ts";
import { createOutbound } from "../../outbound/filter.ts";
import { inertLine } from "../../outbound/markdown.ts";
import { type Context, openContext } from "../../shift/context.ts";
import { ancestorsOf } from "../../sources/queue/dependencies.ts";
import { locked } from "../../sources/queue/holds.ts";
import { allStandings, hasFailed, isFinished, type Standing, standingOf } from "../../sources/queue/plans.ts";
import type { DefineCommand } from "../command.ts";
import { placeOf, planJson, reasonFor } from "./views.ts";

const RECENT_DAYS = 7;
const HEADINGS = { done: "Done", flagged: "Flagged for review", blocked: "Blocked", skipped: "Skipped", left: "Left" };
type Group = keyof typeof HEADINGS;

export const defineDigest: DefineCommand = (plan, terminal) => {
  plan
    .command("digest")
    .description("List what was done, flagged, blocked, skipped and left, and keep that under reports/")
    .option("--all", `also list plans that were done over ${RECENT_DAYS} days ago`)
    .option("--json", "print JSON")
    .action(({ all, json }: { all?: boolean; json?: boolean }) => {
      const context = openContext(terminal.env);
      const now = context.clock();
      const standings = allStandings(context.store)
        .filter((one) => all || !isFinished(one) || (one.job?.updatedAt ?? 0) > now - RECENT_DAYS * DAY)
        .map((standing) => ({ standing, group: groupOf(standing, context) }));
      const groups = (Object.keys(HEADINGS) as Group[]).map((name) => ({
        name,
        members: standings.flatMap(({ standing, group }) => (group === name ? standing : [])),
      }));
      const stamp = new Date(now).toISOString().slice(0, 19);
      const sections = groups.map(({ name, members }) => {
        const lines = members.map((standing) => describeMember(standing, context)).join("\n");
        return `## ${HEADINGS[name]} (${members.length})\n\n${lines || "None."}`;
      });
      const text = createOutbound(context.secrets).redact([`# Plan digest, ${stamp}Z`, ...sections].join("\n\n"));
      const file = join(context.home.reports, `digest-${stamp.replaceAll(":", "")}Z.md`);
      mkdirSync(context.home.reports, { recursive: true });
      writeFileSync(file, `${text}\n`);

      const listed = groups.map(({ name, members }) => [name, members.map((one) => planJson(one, context))]);
      if (json) terminal.printJson({ ...Object.fromEntries(listed), file });
      else terminal.print(`${text}\n\nKept as ${file}`);
    });
};

/** Skipped: it cannot run as things stand, because it or a plan before it is locked or has failed. */
function groupOf(standing: Standing, { store, env }: Context): Group {
  const { plan } = standing;
  if (isFinished(standing)) return plan.terms.risk === "safe" ? "done" : "flagged";
  if (hasFailed(standing)) return "blocked";
  const chain = [standing, ...ancestorsOf(store, plan).map((ancestor) => standingOf(store, ancestor))];
  const isStuck = chain.some((one) => hasFailed(one) || (!isFinished(one) && locked(one.plan, env)));
  return plan.approval && isStuck ? "skipped" : "left";
}

function describeMember(standing: Standing, context: Context): string {
  const { plan, status } = standing;
  const name = plan.imported ? `${plan.id} (${plan.imported.key})` : plan.id;
  const details = [placeOf(standing), reasonFor(standing, context)].flatMap((line) =>
    line ? `\n  - ${inertLine(line)}` : [],
  );
  return `- ${inertLine(`${name}: ${plan.terms.title}`)} (${status})${details.join("")}`;
}
