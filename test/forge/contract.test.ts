import { expect, onTestFinished, test } from "vitest";
import { connectForge } from "../../src/forge/index.ts";
import { writeMarker } from "../../src/model/marker.ts";
import { startGitHub } from "../support/github/index.ts";

test("opens a pull request and an issue once", async () => {
  const site = await startGitHub();
  onTestFinished(site.stop);
  await site.addRepo("octocat/app", { files: { "a.txt": "a" } });
  const forge = await connectForge({ ...site, addSecret() {} });
  const repos = [];
  for await (const repo of forge.listRepos("octocat")) repos.push(repo);
  await site.owner.push("octocat/app", "nightshift/x", { "a.txt": "b" });
  const body = writeMarker({ task: "x", job: "1" });
  site.inject({ on: /^POST/, reply: 502, afterWrite: true });
  for (const _ of [1, 2]) {
    await forge.ensurePullRequest(repos[0], { branch: "nightshift/x", title: "X", body, draft: true });
    await forge.ensureIssue(repos[0], { title: "Y", body });
  }
  expect(await site.owner.items("octocat/app")).toMatchObject([{ kind: "pr", draft: true }, { kind: "issue" }]);
  expect(await forge.listOpenOffers(repos)).toHaveLength(2);
});
