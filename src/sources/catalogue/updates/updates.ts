import type { Ending } from "../../../model/job.ts";
import type { Rejection } from "../../../pipeline/develop.ts";
import { type Command, detectProject } from "../../../pipeline/projects/index.ts";
import { declaredDependencies, isLockfile, isManifest } from "../../../pipeline/projects/manifests.ts";
import { paragraphs, quoted } from "../../../pipeline/prompts.ts";
import { type Baseline, green } from "../../../pipeline/proof.ts";
import { textOf } from "../../../pipeline/rules/rule.ts";
import { perform, type Recipe } from "../../../pipeline/step.ts";
import { runCommands } from "../../../pipeline/steps/commands.ts";
import type { Run } from "../../../pipeline/steps/execute.ts";
import type { Setup } from "../../../pipeline/steps/install.ts";
import { keepOnly } from "../proofs/trees.ts";
import { unproven } from "../proofs/verdict.ts";
import { type Manager, managerOf } from "./managers.ts";
import { faultInEdit, type Outdated, readOutdated, samePackage } from "./versions.ts";

export const UPDATE_INSTRUCTIONS =
  "Edit only versions in manifests, and no lockfile. In every answer, name in `update` the packages that should move within the " +
  "range that they already have. The program then has the package manager write the lockfile, installs the new " +
  "versions and runs the checks on them.";

/** What one package manager could update. */
export interface Available {
  manager: Manager;
  packages: Outdated[];
}

/** The `outdated` probe. The agent has no network, so the program asks the registries. */
export function* findOutdated({ setup, installation }: Baseline): Recipe<Available[] | Ending> {
  const failed = (run: Run): Ending => ({ outcome: "error", reason: `${run.name} failed: ${lastWords(run)}` });
  const broken = installation?.runs.find((run) => !green(run));
  if (broken) return failed(broken);
  const project = yield* findManagers();
  const available: Available[] = [];
  for (const manager of project.managers) {
    const [run] = yield* runCommands({
      name: "outdated",
      commands: [manager.list],
      setup,
      on: "base",
      registries: true,
    });
    // `npm outdated` exits with 1 whenever it has a table to show.
    if (run && !green(run) && !/\d\s+\S*node_modules\//.test(run.tail)) return failed(run);
    const isDeclared = ({ name }: Outdated): boolean => project.dependencies.some((own) => samePackage(own, name));
    const packages = readOutdated(run?.tail ?? "").filter(isDeclared);
    if (packages.length > 0) available.push({ manager, packages });
  }
  return available;
}

/** The base's package managers, and the dependencies that it declares. */
export function* findManagers(): Recipe<{ managers: Manager[]; dependencies: readonly string[] }> {
  const project = yield* perform({
    name: "package-managers",
    async perform(context) {
      const workspace = await context.workspace();
      const base = await workspace.snapshot(workspace.position().base);
      const { stacks, dependencies, install } = await detectProject(base, context.hasTool);
      const viaCorepack = install.some(({ argv }) => argv[0] === "corepack");
      return { stacks, dependencies, viaCorepack, rootFiles: base.paths.filter((path) => !path.includes("/")) };
    },
  });

  const managers = project.stacks.flatMap(
    (stack) => managerOf(stack, project.rootFiles, project.viaCorepack ? ["corepack", stack] : [stack]) ?? [],
  );
  return { managers, dependencies: project.dependencies };
}

export function describeOutdated(available: readonly Available[]): string {
  const lines = available.flatMap(({ packages }) =>
    packages.map((one) => `${one.name} ${one.current} -> ${one.newer}`),
  );
  return quoted("outdated", lines.join("\n") || "None.");
}

/** Holds the agent's edits to the list, and has the lockfiles written afresh from the base's. */
export function* refreshLockfiles(
  available: readonly Available[],
  wanted: readonly string[],
  { setup }: Baseline,
): Recipe<Rejection | undefined> {
  const listed = available.flatMap(({ packages }) => packages);
  const { faults, isEdited } = yield* perform({
    name: "manifests",
    async perform(context) {
      const workspace = await context.workspace();
      await keepOnly(workspace, (path) => !isLockfile(path));
      const changes = await workspace.changes();
      const faults = changes.flatMap(({ path, status, before, after }) => {
        const [old, next] = [before, after].map((content) => declaredDependencies(path, textOf(content)));
        const isReadable = isManifest(path) && status === "modified" && old && next;
        const fault = isReadable ? faultInEdit(old, next, listed) : "is no edit of a version in a manifest";
        return fault ? [`${path} ${fault}.`] : [];
      });
      return { faults, isEdited: changes.length > 0 };
    },
  });
  if (faults.length > 0)
    return { ending: { outcome: "refused", reason: faults.slice(0, 3).join(" ") }, feedback: faults.join("\n") };

  const commands = available.flatMap(({ manager, packages }) => {
    const chosen = packages.filter(({ name }) => wanted.some((other) => samePackage(other, name)));
    return isEdited || chosen.length > 0 ? manager.refresh(chosen) : [];
  });
  return yield* writeLockfiles(commands, setup);
}

export function* writeLockfiles(commands: readonly Command[], setup: Setup): Recipe<Rejection | undefined> {
  const runs = yield* runCommands({ name: "lock", commands, setup, on: "head", registries: true, keepAs: "lock" });
  const failure = runs.find((run) => !green(run));
  return (
    failure &&
    unproven(
      `The lockfile could not be refreshed: ${lastWords(failure)}`,
      paragraphs(`$ ${failure.name}`, failure.tail),
    )
  );
}

function lastWords({ tail }: Run): string {
  const lines = tail.trim().split("\n");
  return lines.find((line) => /error/i.test(line)) ?? lines.at(-1) ?? "";
}
