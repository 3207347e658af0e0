import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../workspace/workspace.ts";
import { implementAnswer } from "./answers.ts";
import type { Rejection } from "./develop.ts";
import { paragraphs, quoted } from "./prompts.ts";
import { rebase } from "./publish/deliver.ts";
import { perform, type Recipe } from "./step.ts";
import { ask } from "./steps/ask.ts";

const MAX_TRIES = 2;
const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

/**
 * Moves the job's work onto the tip of the default branch, and has an agent resolve any conflicts. It gives the paths
 * that the agent resolved, in which case the work is now one commit. The caller must vet and review the result.
 */
export function* catchUp(brief: string): Recipe<{ resolved: string[] } | Rejection> {
  const tip = yield* perform({
    name: "fetch-base",
    async perform(context) {
      const workspace = await context.workspace();
      const latest = await workspace.mirror.update();
      return latest === workspace.position().base ? null : latest;
    },
  });
  if (tip === null || (yield* rebase(tip)).length === 0) return { resolved: [] };

  const { paths, message } = yield* perform({
    name: "merge",
    perform: async (context) => mergeWithMarkers(await context.workspace(), tip),
  });
  let unresolved = paths;
  for (let tries = 0; unresolved.length > 0; tries++) {
    const gaveUp = (why: string): Rejection => ({
      ending: { outcome: "blocked", reason: `The conflicts in ${unresolved.join(", ")} are not resolved: ${why}` },
    });
    if (tries === MAX_TRIES) return gaveUp("conflict markers are left.");
    const prompt = resolvePrompt(brief, unresolved);
    const reply = yield* ask({ step: "implement", name: "resolve", prompt, answer: implementAnswer, access: "edit" });
    if ("trouble" in reply) return { ending: { outcome: "error", reason: reply.trouble } };
    if (reply.answer.blocked) return gaveUp(reply.answer.blocked);
    unresolved = yield* perform({
      name: "check-resolution",
      perform: async (context) => settle(await context.workspace(), paths, message),
    });
  }
  return { resolved: paths };
}

function resolvePrompt(brief: string, paths: readonly string[]): string {
  return paragraphs(
    brief,
    "# This step: resolve conflicts\nThe change was moved onto a newer base, and conflicts in the files below. " +
      "Between conflict markers, the base comes first and the change second; a file without markers is binary, or " +
      "was deleted on one side. Keep all that the base now does, carry the change's intent over to it, and leave " +
      "no marker. Touch nothing else. If the change no longer makes sense, say why in `blocked`.",
    quoted("conflicts", paths.join("\n")),
  );
}

/** Commits the whole change on `onto`, conflict markers included. `message` is that of its first commit. */
async function mergeWithMarkers(workspace: Workspace, onto: string): Promise<{ paths: string[]; message: string }> {
  const { git, gitDir } = workspace;
  const { base, head } = workspace.position();
  const [message = ""] = await git.fields(["log", "-z", "--reverse", "--format=%B", `${base}..${head}`]);
  const commit = (tree: string, parent: string): Promise<string> =>
    git.text(["commit-tree", tree, "-p", parent], { input: message });

  const dir = join(gitDir, "merge-tree");
  for (const leftover of [dir, join(gitDir, "index"), join(gitDir, "rebase-merge")])
    rmSync(leftover, { recursive: true, force: true });
  mkdirSync(dir);
  const host = git.with("--work-tree", dir, "-C", dir);
  await host.text(["checkout", "--quiet", "--force", "--detach", onto]);
  await host.text(["cherry-pick", "--no-commit", await commit(`${head}^{tree}`, base)], { allow: [1] });
  const paths = await host.fields(["diff", "-z", "--name-only", "--diff-filter=U"]);
  await host.text(["add", "--update"]);
  await workspace.setPosition({ base: onto, head: await commit(await host.text(["write-tree"]), onto) });
  rmSync(dir, { recursive: true });
  return { paths, message };
}

/** Gives the paths that still hold markers. Squashing keeps the markers out of the history. */
async function settle(workspace: Workspace, paths: readonly string[], message: string): Promise<string[]> {
  await workspace.squash(message);
  const marked = (await workspace.changes()).filter(({ addedLines }) =>
    addedLines.some((line) => CONFLICT_MARKER.test(line)),
  );
  return marked.map(({ path }) => path).filter((path) => paths.includes(path));
}
