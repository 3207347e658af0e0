import type { Config, RepoSettings } from "../../config/schema.ts";
import type { PassedOver } from "../source.ts";

/** A pull request or an issue that is open, or that a job is on its way to opening. */
export interface OpenWork {
  repo: string;
  kind: "pr" | "issue";
  task: string;
  /** Its URL, or the job's id. */
  label: string;
}

export type Caps = Pick<Config, "max_open_prs" | "max_open_issues"> &
  Pick<RepoSettings, "max_prs_per_repo" | "max_issues_per_repo">;

/** Why no more of this may be opened, naming what is in the way. A live issue is updated in place and needs no room. */
export function capReached(
  wanted: Omit<OpenWork, "label">,
  open: readonly OpenWork[],
  caps: Caps,
): PassedOver | undefined {
  const ofKind = open.filter(({ kind }) => kind === wanted.kind);
  const inRepo = ofKind.filter(({ repo }) => repo === wanted.repo);
  const live = inRepo.find(({ task }) => task === wanted.task);
  if (live)
    return wanted.kind === "pr"
      ? { reason: `its pull request is still open: ${live.label}`, limit: "open pull requests" }
      : undefined;

  const [perRepo, overall] =
    wanted.kind === "pr"
      ? (["max_prs_per_repo", "max_open_prs"] as const)
      : (["max_issues_per_repo", "max_open_issues"] as const);
  const [limit, inTheWay] = inRepo.length >= caps[perRepo] ? [perRepo, inRepo] : [overall, ofKind];
  if (inTheWay.length < caps[limit]) return undefined;
  const labels = inTheWay.map(({ label }) => label).join(", ");
  return { reason: `${limit} (${caps[limit]}) is reached${labels && `: ${labels}`}`, limit };
}
