import type { Offer } from "../../../forge/forge.ts";
import type { Ending } from "../../../model/job.ts";
import { Pause, type StepContext } from "../../../pipeline/step.ts";
import { capReached, repeats, toOpenWork } from "./caps.ts";
import { catalogueOffers } from "./ledger.ts";
import { readOpenOffers } from "./open-work.ts";
import { fetchWishes, narrow } from "./repo-file.ts";

/** The last word on a catalogue change, at the moment of publishing. */
export async function admitChange(
  context: StepContext,
  offers: Offer[],
  patch: string,
): Promise<Ending | Pause | undefined> {
  return (
    repeats({ task: context.job.task, patch }, offers) ??
    (await collision(context)) ??
    waitForRoom(context, "pr", offers)
  );
}

/** Refuses a change to a file that someone else's open pull request is changing, other than the paths in `except`. */
export async function collision(context: StepContext, except: readonly string[] = []): Promise<Ending | undefined> {
  const { repo } = context.job;
  if (repo.local) return undefined;
  const [pulls, ours] = await Promise.all([
    (await context.hostedForge()).listOthersChanges(repo),
    changedPaths(context),
  ]);
  for (const { url, files } of pulls) {
    const shared = ours.filter((path) => !except.includes(path) && files.includes(path));
    if (shared.length > 0)
      return { outcome: "refused", reason: `${url} is already changing ${shared.slice(0, 5).join(", ")}.` };
  }
  return undefined;
}

export async function changedPaths(context: StepContext): Promise<string[]> {
  const workspace = await context.workspace();
  const { base, head } = workspace.position();
  return workspace.git.fields(["diff", "-z", "--name-only", "--no-renames", base, head]);
}

/** The caps and the repo's own wishes at the moment of publishing. Work that finds no room is parked until there is some. */
export async function waitForRoom(
  context: StepContext,
  kind: "pr" | "issue",
  offers: readonly Offer[],
): Promise<Ending | Pause | undefined> {
  const { job, config, settings } = context;
  const repo = job.repo.local ? job.repo : await (await context.hostedForge()).getRepo(job.repo.name);
  const [wishes, open] = await Promise.all([fetchWishes(context, repo), readOpenOffers(context, [repo])]);
  if ("against" in wishes)
    return { outcome: "blocked", reason: `Not published to ${job.repo.name}: ${wishes.against}` };
  const counted = catalogueOffers([...open.filter((offer) => offer.repo !== repo.name), ...offers], context);
  const wanted = { repo: job.repo.name, kind, task: job.task };
  const against = capReached(wanted, toOpenWork(counted), { ...config, ...narrow(settings, wishes) });
  return against && new Pause("parked", `Ready, but ${against.reason}`);
}
