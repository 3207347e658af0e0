import { createHash } from "node:crypto";
import type { RepoSettings } from "../../config/schema.ts";
import type { Tree } from "../../model/change.ts";
import { type Check, type Command, detectProject, type Project } from "../projects/index.ts";
import { scriptsCalledBy } from "../projects/pin.ts";
import { perform, type Recipe } from "../step.ts";
import type { Setup } from "./install.ts";

/** How the base is installed and checked. It is read once, from the base, so a change cannot redefine it. */
export interface Survey extends Pick<Project, "checks" | "fixers" | "checkScripts" | "lockfiles"> {
  setup: Setup;
}

export function survey(): Recipe<Survey> {
  return perform({
    name: "survey",
    async perform(context) {
      const workspace = await context.workspace();
      const base = await workspace.snapshot(workspace.position().base);
      const project = await configuredProject(base, context.settings, context.hasTool);
      const { checks, fixers, checkScripts, lockfiles, install, env } = project;
      const contents = await Promise.all(lockfiles.map((path) => base.read(path)));
      const key = createHash("sha256")
        .update(JSON.stringify([install, process.version, lockfiles, contents]))
        .digest("hex");
      return { checks, fixers, checkScripts, lockfiles, setup: { install, env, key } };
    },
  });
}

/** The detected project, with the config's `install` and `checks` in place of its own. */
export async function configuredProject(
  tree: Tree,
  settings: RepoSettings,
  hasTool: (name: string) => boolean,
): Promise<Project> {
  const project = await detectProject(tree, hasTool);
  if (!settings.checks) return { ...project, install: settings.install?.map(shellCommand) ?? project.install };
  const checks = settings.checks.map(
    (line): Check => ({ ...shellCommand(line), kind: /lint|clippy|ruff|\bvet\b/.test(line) ? "lint" : "test" }),
  );
  return {
    ...project,
    install: settings.install?.map(shellCommand) ?? project.install,
    checks,
    checkScripts: [
      ...project.checkScripts,
      ...scriptsCalledBy(settings.checks).filter((path) => tree.paths.includes(path)),
    ],
    missingTools: [],
  };
}

export function shellCommand(line: string): Command {
  return { name: line, argv: ["sh", "-c", line] };
}
