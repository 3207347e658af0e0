import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { isLocalName, sameRepo } from "../../config/repo-name.ts";
import { NightshiftError, usageError } from "../../model/errors.ts";
import type { JobSummary } from "../../model/job.ts";
import { type Context, openContext } from "../../shift/context.ts";
import { createServices } from "../../shift/services.ts";
import { ancestorsOf } from "../../sources/queue/dependencies.ts";
import { findPlan, type Plan, savePlan, standingOf } from "../../sources/queue/plans.ts";
import { createFiles } from "../../workspace/files.ts";
import { createGit, INERT_SETTINGS } from "../../workspace/git.ts";
import { findLocalRepo } from "../../workspace/local-repo.ts";
import type { DefineCommand } from "../command.ts";
import { nextStep } from "./views.ts";

const PATHS_NAMED = 5;

export const defineMerge: DefineCommand = (command, terminal) => {
  command
    .command("merge")
    .description("Merge a finished plan into the default branch. A dirty tree or a conflict changes nothing")
    .argument("<id>")
    .option("--json", "print JSON")
    .action(async (id: string, { json }: { json?: boolean }) => {
      const context = openContext(terminal.env);
      const { store } = context;
      const standing = standingOf(store, findPlan(store, id));
      const { plan, job, status } = standing;
      if (status !== "done" && status !== "merged")
        throw usageError(
          `${plan.id} is ${status}, and only a plan that is done is merged`,
          nextStep(standing, context),
        );
      if (!job?.branch) throw usageError(`${plan.id} made no branch`, job?.reason ?? "");
      if (status === "merged" && json)
        return terminal.printJson({ id: plan.id, outcome: "merged", branch: job.branch });
      if (status === "merged") return terminal.print(`${job.branch} is merged already.`);

      const into = isLocalName(plan.repo)
        ? await mergeLocally(plan, job.branch, context)
        : await mergeOnForge(plan, job, context);
      // Its branch held its parents' commits too.
      store.database.transaction(() => {
        for (const one of [...ancestorsOf(store, plan), plan])
          if (sameRepo(one.repo, plan.repo)) savePlan(store, { ...one, merged: true });
      });
      if (json) terminal.printJson({ id: plan.id, outcome: "merged", branch: job.branch, into });
      else terminal.print(`${job.branch} is merged into ${into}.`);
    });
};

function refusal(cause: string, remedy: string): NightshiftError {
  return new NightshiftError({ code: "not-merged", reach: "job", cause: `Nothing was merged: ${cause}`, remedy });
}

/** The merge is made in a scratch clone, so the owner's checkout only ever sees a fast-forward. */
async function mergeLocally({ repo, terms }: Plan, branch: string, { env, home }: Context): Promise<string> {
  const { defaultBranch } = await findLocalRepo(repo, createGit(env));
  // With the owner's own config, which says what is ignored and how files are checked out.
  const own = async (...args: string[]): Promise<{ stdout: string; stderr: string; failed: boolean }> =>
    execa("git", [...INERT_SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: repo,
      env: { ...env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined },
      extendEnv: false,
      reject: false,
    });
  const commitOf = async (ref: string): Promise<string> => (await own("rev-parse", "-q", "--verify", ref)).stdout;
  const [tip, head] = [await commitOf(`refs/heads/${defaultBranch}`), await commitOf(`refs/heads/${branch}`)];
  if (!head) throw refusal(`the branch ${branch} is gone`, "`nightshift plan inspect` shows how to get it back.");
  const compared = await createGit(env).with("-C", repo).text(["cherry", tip, head]);
  const missing = compared.match(/(?<=^\+ )\w+/gm);
  if (!missing) return defaultBranch;

  const status = await own("status", "--porcelain", "--untracked-files=normal");
  if (status.failed) throw refusal(status.stderr, "");
  const dirty = status.stdout.split("\n").flatMap((line) => line.slice(3) || []);
  if (dirty.length > 0)
    throw refusal(
      `${repo} has uncommitted changes (${dirty.slice(0, PATHS_NAMED).join(", ")})`,
      "Commit or stash them.",
    );
  if ((await own("branch", "--show-current")).stdout !== defaultBranch)
    throw refusal(`${repo} is not on ${defaultBranch}`, `Run \`git switch ${defaultBranch}\` there.`);

  const scratch = mkdtempSync(join(home.dir, "merge-"));
  try {
    await createGit(env).text([
      "clone",
      "--quiet",
      "--shared",
      "--template=",
      "--branch",
      defaultBranch,
      repo,
      scratch,
    ]);
    const git = createGit(env).with("-C", scratch);
    // A copy of a parent plan's commit, which is merged already, would conflict with this plan's edits to it.
    const combine = /^-/m.test(compared)
      ? ["cherry-pick", "--keep-redundant-commits", ...missing]
      : ["merge", "--quiet", "-m", `Merge ${branch}\n\n${terms.title}`, head];
    await git.text(combine, { allow: [1] });
    const conflicts = await git.fields(["diff", "-z", "--name-only", "--diff-filter=U"]);
    if (conflicts.length > 0)
      throw refusal(
        `${branch} conflicts with ${defaultBranch} in ${conflicts.join(", ")}`,
        `Both are as they were: resolve it with \`git merge ${branch}\`.`,
      );
    const merged = await git.text(["rev-parse", "HEAD"]);
    if (merged === tip) throw refusal(`git could not merge ${branch}`, `Try \`git merge ${branch}\`.`);
    const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", scratch, "HEAD"];
    for (const args of [fetch, ["merge", "--ff-only", "--no-overwrite-ignore", "--no-squash", merged]]) {
      const { failed, stderr } = await own(...args);
      if (failed) throw refusal(stderr.replace(/\s+/g, " "), "");
    }
    return defaultBranch;
  } finally {
    await createFiles(env).remove(scratch);
  }
}

/** Only the commit that passed the gate is merged. */
async function mergeOnForge(plan: Plan, job: JobSummary, context: Context): Promise<string> {
  const forge = await createServices(context, new AbortController().signal).hostedForge();
  const repo = await forge.getRepo(plan.repo);
  const pull = (await forge.listOffers(repo)).find(({ kind, marker }) => kind === "pr" && marker.job === job.id);
  if (pull?.state === "merged") return repo.defaultBranch;
  if (pull?.state !== "open") throw refusal(`${job.url} is closed`, "Reopen it first.");
  // A later plan's branch holds this commit, and would conflict with a squashed copy of it.
  const result = await forge.merge(repo, pull.number, pull.marker.head ?? "", { keepCommits: true });
  if (result.outcome === "merged") return repo.defaultBranch;
  const cause = result.outcome === "refused" ? result.reason : "its branch has commits that the gate did not see";
  throw refusal(cause, `Merge it on the forge: ${pull.url}`);
}
