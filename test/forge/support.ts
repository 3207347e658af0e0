import { onTestFinished } from "vitest";
import { connectForge, type ForgeOptions } from "../../src/forge/index.ts";
import { type Marker, writeMarker } from "../../src/model/marker.ts";
import { startGitHub, type TestForge } from "../support/github/index.ts";

export const marked = (job: string, more: Partial<Marker> = {}) =>
  `Text\n\n${writeMarker({ task: "docs", job, ...more })}`;

export const connect = (
  { kind, apiUrl, env }: Pick<TestForge, "kind" | "apiUrl" | "env">,
  options: Partial<ForgeOptions> = {},
) => connectForge({ kind, apiUrl, env, addSecret() {}, ...options });

export const connectAs = (site: TestForge, { token }: { token: string }) =>
  connect(site, { env: { GH_TOKEN: token, GITEA_TOKEN: token } });

export async function collect<T>(entries: AsyncIterable<T>) {
  const all = [];
  for await (const entry of entries) all.push(entry);
  return all;
}

/** A stand-in with the repo `octocat/app`, for one test. */
export async function onGitHub(options: Partial<ForgeOptions> = {}) {
  const site = await startGitHub({ clock: options.clock });
  onTestFinished(site.stop);
  await site.addRepo("octocat/app");
  const forge = await connect(site, options);
  const repo = await forge.getRepo("octocat/app");
  await forge.viewer();
  site.requests.length = 0;
  return { site, forge, repo };
}
