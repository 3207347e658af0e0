import { expect, test } from "vitest";
import { DAY } from "../../src/model/time.ts";
import { attentionScene, reasons } from "./attention-scene.ts";

const reposOf = ({ jobs }) => jobs.map(({ repo }) => repo.replace("octocat/", "")).sort();

test("each filter leaves out its repos with a reason, and its key or `repos` lets them in", async () => {
  const { site, tick, configure } = await attentionScene({ config: { tasks_per_run: 20 } });
  const odd = {
    fork: { fork: true },
    archived: { archived: true },
    private: { private: true },
    quiet: { pushedAt: Date.now() - 31 * DAY },
    small: { sizeKb: 9 },
    "app-backup": { pushedAt: Date.now() - DAY },
  };
  for (const [name, settings] of Object.entries(odd)) await site.addRepo(`octocat/${name}`, settings);
  const plan = (more) => {
    configure(more);
    return tick("--dry-run");
  };

  const strict = await plan({ exclude_repos: ["*-BACKUP"] });
  expect(reposOf(strict)).toEqual(["app"]);
  for (const why of ["a fork", "archived", "public_only", "no push for 30 days", "min_size_kb (10)", "exclude_repos"])
    expect(reasons(strict)).toContain(why);
  const lax = await plan({ public_only: false, max_inactive_days: 0, min_size_kb: 9 });
  expect(reposOf(lax)).toEqual(["app", "app-backup", "private", "quiet", "small"]);
  expect(reposOf(await plan({ max_repos_to_consider: 1 }))).toEqual(["app"]);
  const named = await plan({ owners: [], repos: Object.keys(odd).map((name) => `octocat/${name}`) });
  expect(reposOf(named)).toEqual(["app-backup", "fork", "private", "quiet", "small"]);
  expect(site.gitRequests).toEqual([]);
});

test("a repo gets only the output that it can take, and the tasks of its own settings", async () => {
  const { site, tick } = await attentionScene({
    config: {
      enabled_tasks: ["code-quality", "edge-case-enum"],
      tasks_per_run: 20,
      repos: ["mallory/theirs"],
      per_repo: { "octocat/app": { disabled_tasks: ["code-quality"] } },
    },
  });
  await site.addUser("mallory");
  await site.addRepo("mallory/theirs");
  await site.addRepo("octocat/mute", { hasIssues: false });
  const result = await tick("--dry-run");
  expect(result.jobs.map(({ repo, task }) => `${repo} ${task}`).sort()).toEqual([
    "mallory/theirs edge-case-enum",
    "octocat/app edge-case-enum",
    "octocat/mute code-quality",
  ]);
  for (const why of ["may not push", "issues turned off", "disabled_tasks"]) expect(reasons(result)).toContain(why);
});

test("a count of open work that cannot be read blocks all work", async () => {
  const { site, bot, owner, repo } = await attentionScene();
  await owner.openIssue(repo, "Anything");
  site.inject({ on: /\/issues/, reply: 403, times: 99 });
  const { stdout, stderr } = await bot.run("run", "--now");
  expect(stdout + stderr).toContain("403");
  expect(bot.store().jobs.list({})).toEqual([]);
});
