import type { Offer } from "../../forge/forge.ts";
import type { Ending } from "../../model/job.ts";
import { Pause, type StepContext } from "../../pipeline/step.ts";
import { capReached } from "./caps.ts";
import { readOpenWork, toOpenWork } from "./open-work.ts";

/** The last word on a catalogue change, at the moment of publishing. */
export async function admitChange(
  context: StepContext,
  offers: Offer[],
  patch: string,
): Promise<Ending | Pause | undefined> {
  const pulls = offers.filter(({ kind }) => kind === "pr");
  const same = pulls.find(({ marker }) => marker.patch === patch);
  if (same) return { outcome: "no-changes", reason: `The same patch was offered before: ${same.url}` };
  const live = pulls.find(({ state, marker }) => state === "open" && marker.task === context.job.task);
  if (live) return { outcome: "blocked", reason: `The task already has an open pull request: ${live.url}` };
  return waitForRoom(context, "pr", offers);
}

/** The caps at the moment of publishing. Finished work that finds no room is parked until there is some. */
export async function waitForRoom(
  context: StepContext,
  kind: "pr" | "issue",
  offers: readonly Offer[],
): Promise<Pause | undefined> {
  const { job, config, settings } = context;
  const listed = job.repo.local ? [] : [await (await context.hostedForge()).getRepo(job.repo.name)];
  const elsewhere = (await readOpenWork(context, listed)).filter(({ repo }) => repo !== job.repo.name);
  const against = capReached({ repo: job.repo.name, kind, task: job.task }, [...elsewhere, ...toOpenWork(offers)], {
    ...config,
    ...settings,
  });
  return against && new Pause("parked", `Ready, but ${against.reason}`);
}
