import type { Command } from "../projects/index.ts";
import { perform, type Recipe } from "../step.ts";
import { execute, type Run } from "./execute.ts";
import { prepareCheckout, type Setup } from "./install.ts";

export interface CommandsOrder {
  /** The step's name in the journal. */
  name: string;
  commands: readonly Command[];
  setup: Setup;
  /** `base`, `head`, or the id of a tree in the job's git directory. */
  on: string;
  /** Commits what the commands leave, with this message. Only on the head. */
  keepAs?: string;
  /** Keeps the files that the commands leave out of the change, for when an agent runs them too. */
  noteByProducts?: boolean;
  registries?: boolean;
  /** For each command. By default, the config's `limits.command_minutes`. */
  timeoutMs?: number;
}

/** Runs commands one after another in a checkout that holds nothing but the tree and a clean install. */
export function runCommands(order: CommandsOrder): Recipe<Run[]> {
  const { name, commands, setup, on, keepAs, noteByProducts, ...options } = order;
  return perform({
    name,
    async perform(context) {
      if (commands.length === 0) return [];
      const workspace = await context.workspace();
      const treeish = on === "base" || on === "head" ? workspace.position()[on] : on;
      const [tree, checkout] = await Promise.all([
        workspace.treeOf(treeish),
        prepareCheckout(context, { setup, treeish, pristine: true }),
      ]);
      const runs: Run[] = [];
      for (const [index, command] of commands.entries()) {
        runs.push(
          await execute(context, command, { ...options, checkout, tree, env: setup.env, label: String(index + 1) }),
        );
      }
      if (keepAs) await workspace.checkpoint(keepAs);
      if (noteByProducts) await checkout.noteByProducts();
      return runs;
    },
  });
}
