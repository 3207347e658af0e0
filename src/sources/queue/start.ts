import { existsSync } from "node:fs";
import { forgeFor, perform, type Recipe, type StepContext } from "../../pipeline/step.ts";
import { jobGitDir } from "../../workspace/workspaces.ts";
import type { Commits, Parent, PlanInput } from "./input.ts";
import { turnedDown, unmerged } from "./parents.ts";

export interface Start {
  /** The commit on which the plan's own work sits: the default branch, with its parents' results. */
  origin: string;
  /** The commit of the last finished phase. */
  checkpoint: string;
}

/** Puts the parents' results, and then what a retry keeps, on the default branch as it is now. */
export function start({ parents, progress }: PlanInput, id: string): Recipe<Start | { obstacle: string }> {
  return perform({
    name: "start",
    async perform(context) {
      const workspace = await context.workspace();
      const { repo } = context.job;
      const offers = parents.length > 0 ? await (await forgeFor(context, repo)).listOffers(repo) : [];
      const obstacle = await turnedDown(parents, offers, context);
      if (obstacle) return { obstacle };
      for (const parent of unmerged(parents, offers)) {
        const fault = await stackParent(context, parent);
        if (fault)
          return { obstacle: `The result of ${parent.id} ${fault}. Merge it, or drop it with \`plan edit --after\`.` };
      }
      const heads = [workspace.position().head];
      for (const commits of [progress.checkpoints.at(-1)?.commits, progress.unfinished]) {
        const fault = commits && ((await fetchKept(context, commits)) ? await stack(context, commits) : GONE);
        if (fault)
          return { obstacle: `The earlier work ${fault}. Start over: \`nightshift plan retry ${id} --fresh\`.` };
        heads.push(workspace.position().head);
      }
      const [origin = "", checkpoint = ""] = heads;
      return { origin, checkpoint };
    },
  });
}

const GONE = "is no longer kept";

async function stackParent(context: StepContext, parent: Parent): Promise<string | undefined> {
  const { git, mirror, position } = await context.workspace();
  const { job, head, branch } = parent;
  // A deleted branch is no fault yet: a merge may have brought its commit.
  if (!(await fetchKept(context, parent)) && branch) await mirror.update(branch).catch(() => undefined);
  if (!(await git.text(["rev-parse", "--quiet", "--verify", `${head}^{commit}`], { allow: [1] }))) return GONE;
  const isMissing = (await git.text(["cherry", position().head, head, `${head}^`])).startsWith("+");
  return isMissing ? stack(context, { job, origin: `${head}^`, head }) : undefined;
}

async function fetchKept(context: StepContext, { job, head }: Omit<Commits, "origin">): Promise<boolean> {
  const dir = jobGitDir(context.home, job);
  if (!existsSync(dir)) return false;
  const { git } = await context.workspace();
  await git.text(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", dir, head]);
  return true;
}

/** Replays commits on the head, and says what stood in the way. */
async function stack(context: StepContext, { origin, head }: Commits): Promise<string | undefined> {
  const workspace = await context.workspace();
  const before = workspace.position();
  await workspace.setPosition({ base: origin, head });
  const conflicts = await workspace.rebase(before.head);
  await workspace.setPosition(conflicts.length > 0 ? before : { base: before.base, head: workspace.position().head });
  return conflicts.length > 0 ? `conflicts with newer work in ${conflicts.join(", ")}` : undefined;
}
