import { join } from "node:path";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import type { Workspace } from "../../../workspace/workspace.ts";

/** The base's tree with only some paths of the change. */
export async function partOfChange(workspace: Workspace, isKept: (path: string) => boolean): Promise<string> {
  const { base, head } = workspace.position();
  const git = workspace.git.withIndex(join(workspace.gitDir, "part-index"));
  const raw = await git.text(["diff-tree", "-r", "-z", "--no-renames", base, head]);
  const entries = [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)/g)]
    .filter(([, , , path = ""]) => isKept(path))
    .map(([, mode, blob, path]) => `${mode} ${blob}\t${path}\0`);
  await git.text(["read-tree", base]);
  await git.text(["update-index", "-z", "--index-info"], { input: entries.join("") });
  return git.text(["write-tree"]);
}

/** Undoes the change to every other path. */
export async function keepOnly(workspace: Workspace, isKept: (path: string) => boolean): Promise<void> {
  const { base } = workspace.position();
  const tree = await partOfChange(workspace, isKept);
  const head = await workspace.git.text(["commit-tree", tree, "-p", base], { input: "part" });
  await workspace.setPosition({ base, head });
}

export function currentHead(): Recipe<string> {
  return perform({ name: "mark", perform: async (context) => (await context.workspace()).position().head });
}

/** Goes back to an earlier head of this job, or without one to the base. */
export function returnTo(head?: string): Recipe<void> {
  return perform({
    name: "return",
    async perform(context) {
      const workspace = await context.workspace();
      const { base } = workspace.position();
      await workspace.setPosition({ base, head: head ?? base });
    },
  });
}
