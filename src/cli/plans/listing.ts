import { stringify } from "yaml";
import { oneOf } from "../../config/values.ts";
import { stripControls } from "../../outbound/controls.ts";
import { openContext } from "../../shift/context.ts";
import { allStandings, findPlan, STATUSES, standingOf } from "../../sources/queue/plans.ts";
import { written } from "../../sources/queue/terms.ts";
import type { DefineCommand } from "../command.ts";
import { table } from "../table.ts";
import { readValue } from "./arguments.ts";
import { describePlan, planJson, riskLabel } from "./views.ts";

export const defineListing: DefineCommand = (plan, terminal) => {
  plan
    .command("list")
    .description("List the plans in the order in which they run")
    .argument("[status]", STATUSES.join(", "))
    .option("--json", "print JSON")
    .action((typed: string | undefined, { json }: { json?: boolean }) => {
      const context = openContext(terminal.env);
      const wanted = readValue(oneOf(STATUSES).optional(), typed === "all" ? undefined : typed, () => "status");
      const shown = allStandings(context.store).filter(({ status }) => !wanted || status === wanted);
      const rows = shown.map((standing) => {
        const { id, imported, priority, repo, terms } = standing.plan;
        const name = imported ? `${id} (${imported.key})` : id;
        return [name, standing.status, priority, riskLabel(standing), terms.deps.join(",") || "-", repo, terms.title];
      });
      const head = ["PLAN", "STATUS", "PRIORITY", "RISK", "AFTER", "REPO", "TITLE"];
      if (json) terminal.printJson(shown.map((standing) => planJson(standing, context)));
      else if (rows.length > 0) terminal.print(stripControls(table([head, ...rows])));
      else terminal.print(wanted ? `No plan is ${wanted}.` : "There is no plan. Queue one with `nightshift plan add`.");
    });

  plan
    .command("show")
    .description("Show all that an approval covers")
    .argument("<id>")
    .option("--yaml", "print only the plan, as `plan edit --file` reads it")
    .option("--json", "print JSON")
    .action((id: string, { json, yaml }: { json?: boolean; yaml?: boolean }) => {
      const context = openContext(terminal.env);
      const standing = standingOf(context.store, findPlan(context.store, id));
      if (json) terminal.printJson(planJson(standing, context));
      else if (yaml) terminal.print(stringify(written(standing.plan.terms), { lineWidth: 0 }).trimEnd());
      else terminal.print(stripControls(describePlan(standing, context)));
    });
};
