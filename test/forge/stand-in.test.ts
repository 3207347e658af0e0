import { expect, test } from "vitest";
import { createPerson } from "../support/github/people.ts";
import { onGitHub } from "./support.ts";

test("git refuses what GitHub would, so that a test of a guard can fail", async () => {
  const { site, repo } = await onGitHub();
  const stranger = await site.addUser("stranger");
  const workflow = { ".github/workflows/ci.yml": "on: push\n" };
  await site.addRepo("octocat/hidden", { private: true });
  await expect(stranger.push(repo.name, "b", { "a.txt": "a" })).rejects.toThrow("403");
  await expect(stranger.branches("octocat/hidden")).rejects.toThrow("not found");
  await expect(createPerson(site, "octocat", "dummy-wrong").branches(repo.name)).rejects.toThrow("Username");
  await expect(site.owner.push(repo.name, "b", workflow)).rejects.toThrow("refusing to allow");
  await site.grant(repo.name, "stranger", "write");
  const sha = await stranger.push(repo.name, "b", workflow);
  expect(await site.owner.branches(repo.name)).toMatchObject({ b: sha });
});

test("a merge closes the issue that it names, and a rename counts under both paths", async () => {
  const { site, forge, repo } = await onGitHub();
  const { owner } = site;
  const issue = await owner.openIssue(repo.name, "Move it");
  await owner.push(repo.name, "b", { "README.md": null, "docs/README.md": `# ${repo.name}\n` });
  const pull = await owner.openPullRequest(repo.name, "b", "Move", `Closes #${issue}`);
  expect(await forge.listOthersChanges(repo)).toMatchObject([{ files: ["README.md", "docs/README.md"] }]);
  await owner.merge(repo.name, pull);
  expect((await owner.items(repo.name)).map(({ state }) => state)).toEqual(["closed", "merged"]);
});

test("a repo that allows no squash is merged in a way that it does allow", async () => {
  const { site, forge } = await onGitHub();
  await site.addRepo("octocat/linear", { mergeMethods: ["rebase"] });
  const repo = await forge.getRepo("octocat/linear");
  const head = await site.owner.push(repo.name, "b", { "a.txt": "a" });
  const number = await site.owner.openPullRequest(repo.name, "b", "P");
  expect(await forge.merge(repo, number, head)).toEqual({ outcome: "merged" });
});
