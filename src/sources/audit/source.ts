import { settingsFor } from "../../config/load.ts";
import { sameRepo } from "../../config/repo-name.ts";
import type { Job, JobSpec } from "../../model/job.ts";
import type { Repo } from "../../model/repo.ts";
import { TIER_TOKENS } from "../../model/task.ts";
import { discover, isAllowed } from "../catalogue/discover.ts";
import { nightBudget } from "../queue/budget.ts";
import type { Demand, Source, Supply } from "../source.ts";
import { withinNight } from "./night.ts";
import { type Audit, forgetEndedAudits, openAudits } from "./queue.ts";
import { type AuditInput, auditRecipe } from "./recipe.ts";

const NAME = "audit";
const NOT_ALLOWED = "The config does not allow this repo.";

export const audits: Source = {
  name: NAME,
  claim: "approved",
  open: openSupply,
  recipe: (job) => withinNight(auditRecipe((job as Job<AuditInput>).input)),
  disowns: ({ repo }, config) => (isAllowed(repo.name, config) ? undefined : NOT_ALLOWED),
};

function openSupply(demand: Demand): Supply {
  const { store, order, config, clock } = demand;
  const tried = new Set<string>();
  if (!order.dryRun) forgetEndedAudits(store);
  const isWanted = ({ id, repo }: Audit): boolean =>
    !tried.has(id) && (!order.repo || sameRepo(order.repo, repo)) && (!order.task || order.task === id);

  return {
    async next() {
      for (const { job, ...audit } of openAudits(store)) {
        if ((job && job.state !== "waiting") || !isWanted(audit)) continue;
        const own = isAllowed(audit.repo, config) ? nightBudget(demand, clock(), job?.id).spent(true) : NOT_ALLOWED;
        const admission = own ? undefined : await demand.admit();
        const hold = admission?.open === false ? admission.reason : own;
        if (hold) {
          demand.passOver({ repo: audit.repo, task: audit.id, reason: hold });
          continue;
        }
        tried.add(audit.id);
        const reason = `an audit against ${audit.spec.path}`;
        if (job) return { resume: job.id, reason: `${reason} goes on` };
        const [repo] = await discover({ ...demand, order: { ...order, repo: audit.repo } });
        if (repo) return { spec: specFor(audit, repo, demand), reason };
      }
      return undefined;
    },
  };
}

function specFor(audit: Audit, repo: Repo, { config }: Demand): JobSpec<AuditInput> {
  const settings = settingsFor(config, repo.name);
  return {
    source: NAME,
    repo,
    task: audit.id,
    assumedTokens: TIER_TOKENS.very_high.most,
    maxTokens: config.limits.job_tokens ?? audit.maxIterations * TIER_TOKENS.very_high.most,
    input: {
      ...audit,
      rounds: settings.max_review_iterations,
      maxLines: settings.max_diff_lines,
      titlePrefix: settings.title_prefix,
    },
  };
}
