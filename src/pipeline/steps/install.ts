import { NightshiftError } from "../../model/errors.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import type { Command } from "../projects/index.ts";
import { perform, type Recipe, type StepContext } from "../step.ts";
import { execute, type Run } from "./execute.ts";

/** How to get a checkout's dependencies. */
export interface Setup {
  install: Command[];
  env: Record<string, string>;
  /** Stands for the commands and the lockfiles. */
  key: string;
  /** The tree to install from, when that is not the base: a change that has its own dependencies. */
  tree?: string;
}

export interface Installation {
  ok: boolean;
  runs: Run[];
  /** The runs are an earlier job's, whose result was reused. */
  cached: boolean;
}

export function install(setup: Setup): Recipe<Installation> {
  return perform({
    name: "install",
    async perform(context) {
      const installation = await installNow(context, setup);
      // If the forge is out of reach too, the network is to blame, and this parks the job.
      if (!installation.ok) await (await context.workspace()).mirror.remote.branches(context.job.repo.defaultBranch);
      return installation;
    },
  });
}

/**
 * The checkout at `treeish`, with its dependencies. Checkouts are disposable, so this installs again where it must.
 * With `pristine`, nothing is left that an agent could have touched.
 */
export async function prepareCheckout(
  context: StepContext,
  { setup, treeish, pristine }: { setup?: Setup; treeish: string; pristine?: boolean },
): Promise<Checkout> {
  const checkout = await (await context.workspace()).checkout();
  const suspect = pristine && !checkout.trusted();
  if (setup?.install.length && (suspect || checkout.installed() !== keyOf(setup))) {
    if (!(await installNow(context, setup)).ok) {
      const cause = "The install, which worked before, failed";
      throw new NightshiftError({ code: "install", reach: "passing", cause, remedy: "The next run tries again." });
    }
  } else if (suspect) await checkout.uninstall();
  await checkout.moveTo(treeish);
  return checkout;
}

function keyOf({ key, tree }: Setup): string {
  return tree ? `${key}:${tree}` : key;
}

async function installNow(context: StepContext, setup: Setup): Promise<Installation> {
  const workspace = await context.workspace();
  const checkout = await workspace.checkout();
  const tree = setup.tree ?? (await workspace.treeOf(workspace.position().base));
  const cached = (await checkout.restoreInstall(keyOf(setup), tree)) as Run[] | undefined;
  if (cached) return { ok: true, runs: cached, cached: true };

  await checkout.uninstall();
  await checkout.moveTo(tree);
  const runs: Run[] = [];
  for (const [index, command] of setup.install.entries()) {
    const run = await execute(context, command, {
      checkout,
      tree,
      env: {},
      registries: true,
      label: `install-${index + 1}`,
    });
    runs.push(run);
    if (run.exitCode !== 0) {
      await checkout.uninstall();
      return { ok: false, runs, cached: false };
    }
  }
  await checkout.keepInstall({ key: keyOf(setup), tree, shareable: !setup.tree, note: runs });
  return { ok: true, runs, cached: false };
}
