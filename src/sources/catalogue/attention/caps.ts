import type { Config, RepoSettings } from "../../../config/schema.ts";
import type { Offer } from "../../../forge/forge.ts";
import type { Ending } from "../../../model/job.ts";
import type { PassedOver } from "../../source.ts";
import { isReport } from "./trace.ts";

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

/** Why a patch must not be offered: it, or its task, has a pull request already. */
export function repeats(change: { task: string; patch: string }, offers: readonly Offer[]): Ending | undefined {
  const pulls = offers.filter(({ kind }) => kind === "pr");
  const same = pulls.find(({ marker }) => marker.patch === change.patch || marker.superseded?.includes(change.patch));
  if (same) return { outcome: "no-changes", reason: `The same patch was offered before: ${same.url}` };
  const live = pulls.find(({ state, marker }) => state === "open" && marker.task === change.task);
  return live && { outcome: "blocked", reason: `The task already has an open pull request: ${live.url}` };
}

export function toOpenWork(offers: readonly Offer[]): OpenWork[] {
  return offers
    .filter((offer) => offer.state === "open" && !isReport(offer))
    .map(({ repo, kind, marker, url }) => ({ repo, kind, task: marker.task, label: url }));
}
