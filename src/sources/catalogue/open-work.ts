import type { Offer } from "../../forge/forge.ts";
import type { Services } from "../../pipeline/step.ts";
import type { OpenWork } from "./caps.ts";
import { type Candidate, isListed } from "./discover.ts";

/** Local reports wait for nobody, so they take up no room. */
export function toOpenWork(offers: readonly Offer[]): OpenWork[] {
  return offers
    .filter(({ state, kind, url }) => state === "open" && (kind === "pr" || !url.startsWith("file:")))
    .map(({ repo, kind, marker, url }) => ({ repo, kind, task: marker.task, label: url }));
}

/** All that we have open in these repos, and in others where the forge says so for free. It throws if it cannot tell. */
export async function readOpenWork(services: Services, repos: readonly Candidate[]): Promise<OpenWork[]> {
  const hosted = repos.filter(isListed);
  const offers = await Promise.all([
    hosted.length > 0 ? (await services.hostedForge()).listOpenOffers(hosted) : [],
    ...repos.filter(({ local }) => local).map((repo) => services.localForge.listOffers(repo)),
  ]);
  return toOpenWork(offers.flat());
}
