import { count } from "../../../model/words.ts";
import { codeSpan } from "../../../outbound/markdown.ts";
import { vet } from "../../../pipeline/develop.ts";
import { green, installBase, takeBaseline } from "../../../pipeline/proof.ts";
import { changedLines, pathsOf } from "../../../pipeline/rules/rule.ts";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import { runCommands } from "../../../pipeline/steps/commands.ts";
import { keepOnly } from "../proofs/trees.ts";
import type { TaskInput } from "../recipe.ts";
import { offer } from "./offer.ts";

/** The repo's own fixer makes the change, so no model is needed, and the rules and checks are its review. */
export function* fixerRecipe(input: TaskInput): Recipe {
  const installed = yield* installBase();
  const { fixers: commands, setup } = installed;
  const runs = yield* runCommands({ name: "fix", commands, setup, on: "head", keepAs: "fix" });
  const { files, left } = yield* cutToFit(input.bounds.lifted.includes("size") ? Infinity : input.bounds.maxLines);
  // Usually there is nothing to fix, and then the repo's checks need not run at all.
  if (files === 0) {
    const broken =
      installed.installation?.runs.find((run) => !green(run)) ??
      runs.find(({ exitCode }) => exitCode === null || exitCode >= 126);
    if (broken) return { outcome: "error", reason: `${broken.name} failed: ${broken.tail.trim().split("\n").at(-1)}` };
    return { outcome: "no-changes", reason: "The repo's linter had nothing to fix." };
  }
  const vetted = yield* vet(yield* takeBaseline(installed), input.bounds);
  if ("ending" in vetted) return vetted.ending;
  const made = `The repo's own linter made these fixes, with no model: ${runs.map(({ name }) => codeSpan(name)).join(", ")}.`;
  const rest = left > 0 ? ` To keep this small, ${count(left, "more file is", "more files are")} left for later.` : "";
  return yield* offer(input, vetted, {
    subject: "Apply the linter's own fixes",
    summary: made + rest,
    sensitive: false,
  });
}

/** Keeps whole files, in the order of their paths, while they fit. Counts those that changed, and those left out. */
function cutToFit(maxLines: number): Recipe<{ files: number; left: number }> {
  return perform({
    name: "cut",
    async perform(context) {
      const workspace = await context.workspace();
      const changes = await workspace.changes();
      let room = maxLines;
      const kept = changes.filter((change) => {
        const fits = changedLines([change]) <= room;
        if (fits) room -= changedLines([change]);
        return fits;
      });
      // Where no file fits, the rule on size says so.
      if (kept.length === 0 || kept.length === changes.length) return { files: changes.length, left: 0 };
      const paths = new Set(kept.flatMap(pathsOf));
      await keepOnly(workspace, (path) => paths.has(path));
      return { files: changes.length, left: changes.length - kept.length };
    },
  });
}
