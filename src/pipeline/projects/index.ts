import type { Tree } from "../../model/change.ts";
import { readDocument, tableAt } from "./documents.ts";
import { go } from "./go.ts";
import { make } from "./make.ts";
import { declaredDependencies, isLockfile, isManifest } from "./manifests.ts";
import { maven } from "./maven.ts";
import { node } from "./node.ts";
import { scriptsCalledBy } from "./pin.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import type { Check, Command, Detector, Stack } from "./stack.ts";
import { isFixture } from "./test-paths.ts";

export { pinChecks } from "./pin.ts";
export type { Check, Command } from "./stack.ts";

export interface Project {
  stacks: string[];
  /** A stack that lacks one of these gives no commands. */
  missingTools: string[];
  dependencies: string[];
  /** Those of `dependencies` that package.json files list for development only. */
  devDependencies: string[];
  /** Lockfiles and manifests: the paths whose content keys an install cache. */
  lockfiles: string[];
  /** Run in the checkout, with the registries and a private, writable home. */
  install: Command[];
  /** Run in order, with the install's home and no network. */
  checks: Check[];
  /** The repo's own linters, asked to fix what they can. */
  fixers: Command[];
  /** Puts the installed tools on the PATH. `withProjectEnv` expands it. */
  env: Record<string, string>;
  /** Scripts of the repo that its checks call, for `pinChecks`. */
  checkScripts: string[];
}

const DETECTORS: Detector[] = [node, python, rust, go, maven, make];
const MOST_MANIFESTS = 100;

export async function detectProject(tree: Tree, hasTool: (name: string) => boolean): Promise<Project> {
  const paths = new Set(tree.paths);
  const own = tree.paths.filter(
    (path) => !isFixture(path) && !/(^|\/)(node_modules|vendor|examples?|docs?)\//.test(path),
  );
  const manifests = own.filter(isManifest).sort((a, b) => a.split("/").length - b.split("/").length);
  const dependencies = new Set<string>();
  const shipped = new Set<string>();
  for (const path of manifests.slice(0, MOST_MANIFESTS)) {
    const text = (await tree.read(path)) ?? "";
    const json = path.endsWith("package.json") ? readDocument("json", text) : undefined;
    for (const { name } of declaredDependencies(path, text) ?? []) {
      if (/^[@\w]/.test(name)) dependencies.add(name);
      if (!json || name in tableAt(json, "dependencies")) shipped.add(name);
    }
  }

  const survey = { tree, has: (path: string) => paths.has(path), hasTool, dependencies };
  const stacks = (await Promise.all(DETECTORS.map((detect) => detect(survey)))).filter((stack) => stack !== undefined);
  const runnable = stacks.filter(({ tools }) => tools.every((tool) => hasTool(tool)));
  const bin = runnable.flatMap((stack) => stack.bin ?? []);
  return {
    stacks: stacks.map(({ name }) => name),
    missingTools: stacks.flatMap(({ tools }) => tools.filter((tool) => !hasTool(tool))),
    dependencies: [...dependencies].sort(),
    devDependencies: [...dependencies].filter((name) => !shipped.has(name)).sort(),
    lockfiles: [...own.filter(isLockfile), ...manifests].sort(),
    install: runnable.flatMap(({ install }) => install),
    checks: runnable.flatMap((stack) => (stack.name === "make" ? beyondOthers(stack, stacks) : stack.checks)),
    fixers: runnable.flatMap(({ fixers }) => fixers),
    env: bin.length > 0 ? { PATH: [...bin, "$PATH"].join(":") } : {},
    checkScripts: scriptsCalledBy(stacks.flatMap(({ recipes }) => recipes ?? [])).filter(survey.has),
  };
}

/** `argv`, started with the project's `env`. A shell expands that, since only the sandbox knows the home and PATH. */
export function withProjectEnv({ env }: Pick<Project, "env">, argv: readonly string[]): string[] {
  const settings = Object.entries(env).map(([name, value]) => `export ${name}="${value}"; `);
  return settings.length > 0 ? ["sh", "-c", `${settings.join("")}exec "$@"`, "sh", ...argv] : [...argv];
}

/** A Makefile beside another stack mostly wraps that stack's commands, so it only fills the gaps. */
function beyondOthers(stack: Stack, stacks: Stack[]): Check[] {
  const covered = new Set(stacks.flatMap((other) => (other === stack ? [] : other.checks.map(({ kind }) => kind))));
  const env = { PATH: [...stacks.flatMap(({ bin }) => bin ?? []), "$PATH"].join(":") };
  return stack.checks
    .filter(({ kind }) => !covered.has(kind))
    .map((one) => (env.PATH === "$PATH" ? one : { ...one, argv: withProjectEnv({ env }, one.argv) }));
}
